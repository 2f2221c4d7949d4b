# Sized for one CPU core: few records, so small steps and a high rate.
base_model: HuggingFaceTB/SmolLM2-135M-Instruct
quantization: none
device: cpu
tasks: [tutoring, logic]
checkpoint_every: 10
lora: { dropout: 0 }
sft: { learning_rate: 1.0e-3, epochs: 1, batch_size: 4, micro_batch_tokens: 6000 }
