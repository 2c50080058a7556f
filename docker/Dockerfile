# The service image: `abacist serve`, running code in the jail and asking a model at an endpoint.
# Build it from the repository's root: docker build -f docker/Dockerfile -t abacist .
ARG BASE=python:3.11-slim
FROM ${BASE}

# For a base that already holds the libraries, as docker/build.py makes one.
ARG PIP_OPTIONS=""

COPY pyproject.toml docker/requirements.py /src/
RUN cd /src && python3 requirements.py > requirements.txt \
    && python3 -m pip install --no-cache-dir --only-binary :all: ${PIP_OPTIONS} -r requirements.txt

# The root is read-only at run time, so whatever isn't compiled now would be compiled at every start.
COPY . /src/
RUN python3 -m pip install --no-cache-dir --no-deps ${PIP_OPTIONS} /src \
    && python3 -m compileall -q -x '/(tests?|site-packages)/' "$(python3 -c 'import os; print(os.path.dirname(os.__file__))')" \
    && rm -r /src

ENV ABACIST_HOST=0.0.0.0 ABACIST_PORT=8000 ABACIST_SANDBOX=jail HOME=/tmp
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=10s --start-period=2m \
    CMD ["python3", "-c", "import http.client, os; server = http.client.HTTPConnection('127.0.0.1', int(os.environ['ABACIST_PORT'])); server.request('GET', '/healthz'); assert server.getresponse().status == 200"]
ENTRYPOINT ["abacist"]
CMD ["serve"]
