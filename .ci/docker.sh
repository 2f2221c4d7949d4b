#!/bin/bash
# Starts a real Docker engine under DIR, with an image made of Debian's python3 and pytest, so that no registry is needed.
# Prints the variables that point the tests at it:  eval "$(.ci/docker.sh DIR)"
# Stop it with:  kill "$(cat DIR/pid)"
set -euo pipefail

dir=$(realpath -m "${1:?usage: .ci/docker.sh DIR}")
image=tutorforge-python:ci
export DOCKER_HOST="unix://$dir/docker.sock"

give_up() {
  {
    echo "########################################################################"
    echo "# NO DOCKER ENGINE: $1"
    echo "# The Docker sandbox is NOT TESTED on this machine."
    echo "########################################################################"
    tail -n 15 "$dir/log" 2>/dev/null || true
  } >&2
  exit 1
}

install_packages() {
  command -v dockerd >/dev/null && command -v docker >/dev/null && /usr/bin/python3 -c 'import pytest' && return
  export DEBIAN_FRONTEND=noninteractive
  apt-get update -qq && apt-get install -y -qq --no-install-recommends docker.io python3 python3-pytest
}

start_engine() {
  docker info >/dev/null 2>&1 && return
  setsid dockerd --host "$DOCKER_HOST" --data-root "$dir/data" --exec-root "$dir/exec" --pidfile "$dir/pid" \
    --bridge none --iptables=false --ip6tables=false --ip-forward=false --ip-masq=false \
    </dev/null >"$dir/log" 2>&1 &
  for _ in $(seq 120); do
    docker info >/dev/null 2>&1 && return
    kill -0 $! 2>/dev/null || return 1
    sleep 0.5
  done
  return 1
}

# The folders of Debian's pytest and of what it imports, without their leading slash.
pytest_files() {
  /usr/bin/python3 -c '
import sys
before = set(sys.modules)
import pytest
for name in {name.partition(".")[0] for name in set(sys.modules) - before} | {"iniconfig", "packaging"}:
    module = __import__(name)
    path = next(iter(getattr(module, "__path__", [])), getattr(module, "__file__", None) or "")
    if "dist-packages" in path:
        print(path[1:])'
}

import_image() {
  docker run --rm --network none "$image" python3 -c 'import pytest' >/dev/null 2>&1 && return
  local root="$dir/root" stdlib
  stdlib=$(/usr/bin/python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')
  mkdir -p "$root/tmp"
  ldd /usr/bin/python3 "$stdlib"/lib-dynload/*.so | grep -o '/[^ ]* (0x' | cut -d' ' -f1 | sort -u |
    xargs cp -L --parents -t "$root" /usr/bin/python3
  tar -C / -ch --ignore-failed-read "${stdlib#/}" | tar -C "$root" -x
  pytest_files | tar -C / -ch -T - | tar -C "$root" -x
  tar -C "$root" -c . | docker import - "$image" && rm -rf "$root"
}

mkdir -p "$dir"
[ "$(id -u)" = 0 ] || give_up "dockerd needs root."
install_packages >&2 || give_up "docker.io could not be installed."
start_engine || give_up "dockerd did not start."
import_image >&2 || give_up "the Python image could not be imported."
docker run --rm --network none "$image" python3 -c pass >&2 || give_up "the engine cannot run a container."

echo "export DOCKER_HOST=$DOCKER_HOST"
echo "export TUTORFORGE_IMAGE=$image"
