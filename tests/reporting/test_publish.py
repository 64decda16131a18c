import errno
from pathlib import Path

import pytest

from netsurv.errors import InputError, NetsurvError
from netsurv.reporting.publish import staged
from netsurv.reporting.summary import complete_summary


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def publish(folder, files):
    with staged(folder) as staging:
        write(staging, files)
        complete_summary(staging, "tiny", {}, {})


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != "summary.json")
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_reruns_drop_stale_outputs_and_keep_the_users_files(tmp_path):
    out = tmp_path / "out"
    publish(out, {"report.html": "old", "tables/stale.csv": "old"})
    write(out, {"notes/a.txt": "mine", "tables/genes.csv": "mine"})
    (out / "link").symlink_to("nowhere")
    out.chmod(0o700)
    for _ in range(2):
        publish(out, {"report.html": "new", "tables/genes.csv": "new"})
    assert contents(out) == {
        "report.html": "new",
        "tables/genes.csv": "new",
        "tables/genes-yours.csv": "mine",
        "notes/a.txt": "mine",
    }
    assert (out / "link").is_symlink()
    assert out.stat().st_mode & 0o777 == 0o700
    assert list(tmp_path.iterdir()) == [out]


@pytest.mark.parametrize("summary", ["not JSON", "[]", '{"files": ["summary.json"]}'])
def test_someone_elses_folder_is_refused(tmp_path, summary):
    write(tmp_path, {"summary.json": summary})
    with pytest.raises(InputError, match="not a netsurv report"):
        publish(tmp_path, {})


def test_the_working_directory_is_not_replaced(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="from outside"):
        publish(Path(), {})


def test_a_mount_point_is_refused_before_the_work(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "is_mount", lambda path: path == tmp_path)
    with pytest.raises(InputError, match="mount point"), staged(tmp_path):
        pytest.fail("the report was started")


def test_a_linked_folder_stays_a_link(tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "link").symlink_to("real")
    publish(tmp_path / "link", {"report.html": "new"})
    assert contents(tmp_path / "real") == {"report.html": "new"}


def test_an_interrupt_between_the_renames_restores_the_previous_report(tmp_path, monkeypatch):
    out = tmp_path / "out"
    publish(out, {"report.html": "old"})
    rename = Path.rename

    def interrupted(source, target):
        if source.name == "report":
            raise KeyboardInterrupt
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        publish(out, {"report.html": "new"})
    assert contents(tmp_path) == {"out/report.html": "old"}


def test_a_second_run_into_the_folder_is_refused_and_disturbs_nothing(tmp_path):
    with staged(tmp_path / "out") as staging:
        write(staging, {"report.html": "first"})
        with pytest.raises(NetsurvError, match="another run is writing"):
            publish(tmp_path / "out", {"report.html": "second"})
    assert contents(tmp_path) == {"out/report.html": "first"}


def test_a_kill_between_the_renames_loses_none_of_the_users_files(tmp_path):
    out = tmp_path / "out"
    publish(out, {"report.html": "old"})
    write(tmp_path, {"out/notes.txt": "mine", ".out.netsurv/report/half.csv": "stale"})
    out.rename(tmp_path / ".out.netsurv/previous")
    publish(out, {"report.html": "new"})
    assert contents(tmp_path) == {"out/report.html": "new", "out/notes.txt": "mine"}


def test_a_full_disk_keeps_the_previous_report_and_the_checkpoints(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    publish(tmp_path / "out", {"report.html": "old"})
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match="No space"):
        publish(tmp_path / "out", {"report.html": "new", "../checkpoint": "kept"})
    assert contents(tmp_path) == {"out/report.html": "old", ".out.netsurv/checkpoint": "kept"}
