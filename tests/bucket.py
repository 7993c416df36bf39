"""A real S3 server: SeaweedFS, on loopback, with its telemetry off."""

import json
import signal
import subprocess

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.services import Service, free_port, program, wait_for

BUCKET, ACCESS_KEY, SECRET_KEY = "runpool", "test-access-key", "test-secret-key"


class Bucket(Service):
    stop_signal = signal.SIGKILL  # Asked politely, it takes ten seconds.

    def __init__(self):
        self.program = program("weed")
        super().__init__()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = {
            "RUNPOOL_S3_BUCKET": BUCKET,
            "RUNPOOL_S3_URL": self.url,
            "RUNPOOL_S3_ACCESS_KEY": ACCESS_KEY,
            "RUNPOOL_S3_SECRET_KEY": SECRET_KEY,
        }
        ports = ["master.port", "volume.port", "filer.port"]
        self.ports = {name: free_port() for name in (*ports, *(f"{port}.grpc" for port in (*ports, "s3.port")))}
        keys = [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}]
        identity = {"name": "runpool", "credentials": keys, "actions": ["Admin", "Read", "Write", "List"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        self.client = boto3.client(
            "s3",
            endpoint_url=self.url,
            aws_access_key_id=ACCESS_KEY,
            aws_secret_access_key=SECRET_KEY,
            region_name="us-east-1",
            config=Config(retries={"total_max_attempts": 1}),
        )

    def start(self):
        options = {
            "dir": self.folder,
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "master.telemetry": "false",
            "master.peers": "none",
            "master.volumeSizeLimitMB": 1000,
            "volume.max": 50,
            "volume.minFreeSpace": "100MiB",
            "s3": "true",
            "s3.config": self.folder / "s3.json",
            "s3.port": self.port,
            "s3.port.iceberg": 0,
            "s3.localSocket": self.folder / "s3.sock",
            "filer.localSocket": self.folder / "filer.sock",
            **self.ports,
        }
        command = [self.program, "server", *(f"-{name}={value}" for name, value in options.items())]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            wait_for(self._writable, errors=(BotoCoreError, ClientError))
        except BaseException:
            self.stop()
            raise

    def _writable(self):
        if not self.client.list_buckets().get("Buckets"):
            self.client.create_bucket(Bucket=BUCKET)
        return self.client.put_object(Bucket=BUCKET, Key="ready", Body=b"ready")
