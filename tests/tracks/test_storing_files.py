"""The same promises from a folder and from a real S3 server."""

import hashlib
import io
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from django.core.files.uploadedfile import TemporaryUploadedFile

from tests.bucket import ACCESS_KEY, BUCKET, SECRET_KEY, Bucket
from tests.cast import RUN, api, upload, work
from tracks import files, jobs
from tracks.actions.runs import submit_run
from tracks.models import Job, Score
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
    site_storage().lay_out()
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


def test_an_upload_that_waited_on_the_disk_outlives_its_temporary_file(storage):
    with TemporaryUploadedFile("run.txt", "text/plain", len(RUN), None) as file:
        file.write(RUN.encode())
        sent = files.receive(file)
    with storage.on_disk(files.upload_name(sent.key)) as path:
        assert path.read_text() == RUN
    assert sent.sha256 == hashlib.sha256(RUN.encode()).hexdigest()


@pytest.mark.parametrize("mount_point_stays", [False, True])
def test_a_folder_whose_disk_is_unmounted_takes_nothing_and_checks_wait(cast, settings, tmp_path, mount_point_stays):
    folder = tmp_path / "files"
    settings.STORAGES = {
        **settings.STORAGES,
        "default": {**settings.STORAGES["default"], "OPTIONS": {"location": folder}},
    }
    site_storage().lay_out()
    run = submit_run(cast.who(cast.member), [upload(RUN)], name="first")
    folder.rename(tmp_path / "away")
    if mount_point_stays:
        folder.mkdir()
    for write in (probe, lambda: files.receive(upload(RUN)), lambda: files.keep_written(Path.touch)):
        with pytest.raises(StorageAway, match="its mount"):
            write()
    jobs.perform(Job.objects.get(state="queued").pk)
    assert Job.objects.get(state="queued").postponed == 1
    assert list(tmp_path.glob("files/*")) == []
    (tmp_path / "away").replace(folder)
    work()
    run.refresh_from_db()
    assert run.state == "accepted"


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
