# Optional: the sandbox runs in any image with python3 3.10 or later, and is sent its runner at start.
# Build on this one for what sandbox.packages can't install, such as a package from a private index:
#
#   docker build --build-arg PACKAGES="numpy" -t my-python sandbox
#   TUTORFORGE_IMAGE=my-python tutorforge generate ... --sandbox docker
FROM python:3.14-slim
ARG PACKAGES=""
# The official image ships no bytecode, and the sandbox's read-only root can't cache any.
RUN if [ -n "$PACKAGES" ]; then pip install --no-cache-dir $PACKAGES; fi \
  && python3 -m compileall -q -x 'site-packages|/test/' "$(python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')"
USER 65534:65534
