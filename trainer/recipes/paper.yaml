# Batches as the two papers made them: single records, shuffled, each read whole, and answers sampled step by step.
# All else comes from the recipe that fits the records.
share_prefixes: false
sft: { micro_batch_tokens: null }
calibrate: { micro_batch_tokens: null }
rlvr: { sampling_batch_size: null }
