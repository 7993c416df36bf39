"""The same promises from a folder and from a real S3 server."""

import hashlib
import io
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.bucket import ACCESS_KEY, BUCKET, SECRET_KEY, Bucket
from tests.cast import RUN, api, upload
from tracks import files
from tracks.models import Score
from tracks.outages import StorageAway
from tracks.storage import probe, site_storage


@pytest.fixture(scope="module")
def bucket():
    with Bucket() as server:
        yield server


def use_bucket(settings, bucket, **changes):
    options = {"bucket_name": BUCKET, "endpoint_url": bucket.url, "region_name": "us-east-1"}
    options |= {"access_key": ACCESS_KEY, "secret_key": SECRET_KEY, **changes}
    backend = {"BACKEND": "tracks.bucket_storage.BucketStorage", "OPTIONS": options}
    settings.STORAGES = {**settings.STORAGES, "default": backend}


@pytest.fixture(params=["folder", "bucket"])
def storage(request, settings, tmp_path):
    if request.param == "bucket":
        use_bucket(settings, request.getfixturevalue("bucket"))
    else:
        folder = {**settings.STORAGES["default"], "OPTIONS": {"location": tmp_path}}
        settings.STORAGES = {**settings.STORAGES, "default": folder}
    return site_storage()


def test_a_run_is_checked_scored_and_given_back_unchanged(storage, cast):
    run = cast.submit()
    assert cast.submit("no run", name="bad").state == "rejected"
    assert storage.listing("uploads") == {}
    cast.add_qrels()
    assert Score.objects.get().means["AP"] == pytest.approx((5 / 6 + 1 / 2) / 2)
    download = api(cast.member).get(f"/api/v1/runs/{run.pk}/files/{run.files.get().pk}/")
    assert b"".join(download.streaming_content).decode() == RUN


def test_a_file_large_enough_for_several_parts_is_kept_whole(storage):
    content = bytes(range(256)) * 70_000
    sent = files.receive(upload(content))
    sha256 = files.keep_upload(sent.key, sent.sha256)
    assert files.keep_upload(sent.key, sent.sha256) == sha256
    files.discard_upload(sent.key)
    assert sha256 == sent.sha256 == hashlib.sha256(content).hexdigest()
    with files.open_kept(sha256) as file, files.kept_path(sha256) as path:
        assert file.read() == path.read_bytes() == content


def test_many_writers_of_one_file_leave_one_file(storage):
    with ThreadPoolExecutor(4) as pool:
        (name,) = set(pool.map(lambda _: storage.save("same/name", io.BytesIO(b"bytes")), range(8)))
    assert (name, list(storage.listing("same"))) == ("same/name", ["name"])


def test_a_missing_file_is_not_an_outage(storage):
    assert not storage.exists("kept/none")
    storage.delete("kept/none")
    with pytest.raises(FileNotFoundError):
        storage.open("kept/none")
    with pytest.raises(FileNotFoundError), storage.on_disk("kept/none"):
        pass


def test_a_listing_goes_past_the_first_page(settings, bucket):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: bucket.client.put_object(Bucket=BUCKET, Key=f"many/{n}", Body=b""), range(1003)))
    use_bucket(settings, bucket)
    assert set(site_storage().listing("many")) == set(map(str, range(1003)))


@pytest.mark.parametrize("wrong", [{"secret_key": "wrong"}, {"access_key": "wrong"}])
def test_a_bucket_that_refuses_is_an_outage(settings, bucket, wrong):
    use_bucket(settings, bucket, **wrong)
    for attempt in (probe, lambda: site_storage().exists("ready"), lambda: site_storage().open("ready")):
        with pytest.raises(StorageAway):
            attempt()
