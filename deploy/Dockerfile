# Built from the repository's root: docker build -f deploy/Dockerfile .
FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore RUNPOOL_DATA=/data
WORKDIR /source
COPY deploy/requirements.txt ./
RUN pip install -r requirements.txt
COPY pyproject.toml README.md ./
COPY campaign campaign
COPY evaluation evaluation
COPY tracks tracks
RUN pip install --no-deps . \
    && useradd --uid 10001 --create-home runpool \
    && install -d -o runpool -m 700 /data

USER runpool
WORKDIR /home/runpool
EXPOSE 8000
CMD ["runpool", "web", "--host", "0.0.0.0"]
