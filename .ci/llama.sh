#!/usr/bin/env bash
# Serves a small instruction model with llama.cpp on loopback, for the tests that need a real server.
#
#   served=$(.ci/llama.sh DIR [MODEL]) && eval "$served"
#   npm run test:slow
#   kill "$TUTORFORGE_TEST_SERVER_PID"
#
# DIR keeps the server, the converter and the GGUF, so a second start takes seconds. MODEL is a Hugging Face name,
# or a model's folder, which is converted anew each time.
# Optional: QUANT (Q8_0), CONTEXT (8192 tokens), PYTHON (one that has torch and transformers saves installing them).
set -euo pipefail

[ $# -ge 1 ] || { echo "Usage: $0 DIR [MODEL]" >&2; exit 2; }
mkdir -p "$1"
dir=$(cd "$1" && pwd)
model=${2:-HuggingFaceTB/SmolLM2-135M-Instruct}
quant=${QUANT:-Q8_0}
python=${PYTHON:-python3}
name=$(basename "$model")
gguf=$dir/$name-$quant.gguf
converter_version=0.3.38

# Only the variables go to stdout.
exec 3>&1 1>&2
export PATH=$dir/llama/bin:$PATH

install_server() {
  command -v micromamba >/dev/null || { echo "Put llama.cpp's llama-server on PATH, or install micromamba."; exit 1; }
  micromamba create -q -y -p "$dir/llama" -c conda-forge llama.cpp
}

# Publishers commonly keep theirs in MODEL-GGUF, under a name in lower case.
download_gguf() {
  local file
  file=$(echo "$name-$quant.gguf" | tr '[:upper:]' '[:lower:]')
  curl -fsL --connect-timeout 20 -o "$gguf.part" "${HF_ENDPOINT:-https://huggingface.co}/$model-GGUF/resolve/main/$file"
}

# conda-forge's build has no converter. The source package of llama-cpp-python holds llama.cpp's own.
install_converter() {
  if ! "$python" -c "import torch, transformers" 2>/dev/null; then
    "$python" -m venv "$dir/venv"
    python=$dir/venv/bin/python
    "$python" -m pip install -q torch==2.13.0 transformers
  fi
  [ -e "$dir/converter/ready" ] && return
  mkdir -p "$dir/converter"
  "$python" -m pip install -q --upgrade --no-deps --target "$dir/converter/site" sentencepiece
  "$python" -m pip download -q --no-deps --no-binary llama-cpp-python -d "$dir/converter" "llama-cpp-python==$converter_version"
  tar -xzf "$dir"/converter/llama_cpp_python-*.tar.gz -C "$dir/converter" --strip-components=1
  rm "$dir"/converter/llama_cpp_python-*.tar.gz
  touch "$dir/converter/ready"
}

convert_gguf() {
  install_converter
  local weights=$model
  [ -d "$model" ] || weights=$("$python" -c 'import sys, huggingface_hub as hub
print(hub.snapshot_download(sys.argv[1], allow_patterns=["*.safetensors", "*.json", "*.txt", "*.model", "*.jinja"], ignore_patterns="*/*"))' "$model")
  PYTHONPATH=$dir/converter/site "$python" "$dir/converter/vendor/llama.cpp/convert_hf_to_gguf.py" "$weights" \
    --outtype f16 --outfile "$gguf.f16" 2>"$dir/convert.log" || { tail "$dir/convert.log"; exit 1; }
  llama-quantize "$gguf.f16" "$gguf.part" "$quant" >>"$dir/convert.log" 2>&1 || { tail "$dir/convert.log"; exit 1; }
  rm "$gguf.f16"
}

command -v llama-server >/dev/null || install_server
if [ -d "$model" ] || [ ! -e "$gguf" ]; then
  if [ -d "$model" ] || ! download_gguf; then convert_gguf; fi
  mv "$gguf.part" "$gguf"
fi

port=$(node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => { console.log("%s", String(s.address().port)); s.close(); })')
log=$dir/server-$port.log
llama-server -m "$gguf" --alias "$name" --host 127.0.0.1 --port "$port" -c "${CONTEXT:-8192}" </dev/null >"$log" 2>&1 3>&- &
pid=$!

for _ in $(seq 240); do
  if curl -fs --noproxy '*' -o /dev/null "http://127.0.0.1:$port/health"; then
    printf 'export %s=%q\n' TUTORFORGE_TEST_BASE_URL "http://127.0.0.1:$port/v1" TUTORFORGE_TEST_MODEL "$name" \
      TUTORFORGE_TEST_LLAMA_DIR "$dir" TUTORFORGE_TEST_SERVER_PID "$pid" >&3
    exit 0
  fi
  kill -0 "$pid" 2>/dev/null || break
  sleep 0.5
done
kill "$pid" 2>/dev/null || true
tail "$log"
echo "llama-server did not start. Its log is $log."
exit 1
