# The sandbox image: Python and its maths libraries. The runner is sent in when a container starts.
ARG BASE=python:3.11-slim
FROM ${BASE}
ARG PACKAGES=""

COPY requirements.txt /tmp/requirements.txt
# The root is read-only at run time, so whatever isn't compiled now would be compiled at every import.
RUN python3 -m pip install --no-cache-dir --only-binary :all: -r /tmp/requirements.txt $PACKAGES \
    && python3 -m compileall -q -x '/(tests?|site-packages)/' "$(python3 -c 'import os; print(os.path.dirname(os.__file__))')" \
    && rm /tmp/requirements.txt
COPY fonts/NotoSansCJKsc-2.004-Subset.otf fonts/OFL.txt /usr/local/share/abacist/fonts/

USER 65534:65534
CMD ["python3"]
