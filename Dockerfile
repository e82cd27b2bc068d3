FROM python:3.12-slim

COPY . /source
RUN pip install --no-cache-dir "/source[all]" \
    && rm -r /source \
    && useradd --create-home --uid 1000 agentgauge \
    && install -d -o agentgauge /data

USER agentgauge
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
CMD ["agentgauge", "serve", "--host", "0.0.0.0"]
