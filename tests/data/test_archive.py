"""The catalogue, both editions of the archive, and downloads from a loopback server."""

import hashlib
import http.server
import io
import json
import os
import re
import subprocess
import sys
import threading
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tsclass.cli.main import main
from tsclass.data.archive import catalogue, download
from tsclass.data.archive.catalogue import find_dataset
from tsclass.data.archive.editions import round_to_2015
from tsclass.data.archive.load import load_dataset
from tsclass.progress import show_progress

pytestmark = pytest.mark.filterwarnings("ignore:These values of")
SWAPPED = "DistalPhalanxOutlineAgeGroup"
SMALL = "SonyAIBORobotSurface"


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    monkeypatch.delenv("TSCLASS_DATA", raising=False)
    monkeypatch.setenv("TSCLASS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("TSCLASS_ARCHIVE_URL", "unset")
    monkeypatch.delenv("TSCLASS_ZENODO_URL", raising=False)
    monkeypatch.setattr(download, "_given_up", {})
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def made_up(name):
    """Random splits with the sizes and class counts of the 2015 edition."""
    info, rng = find_dataset(name), np.random.default_rng(0)
    labels = [
        np.repeat(list(map(int, info.labels)), n) for n in (info.train_counts, info.test_counts)
    ]
    return [(rng.normal(size=(len(y), info.length)).round(7), y) for y in labels]


def files(name, splits, suffix=".ts"):
    texts = {}
    for part, (X, y) in zip(("TRAIN", "TEST"), splits, strict=True):
        rows = [",".join(map(str if suffix else "{:.5g}".format, row)) for row in X.tolist()]
        rows = [f"{r}:{k}" if suffix else f"{k},{r}" for r, k in zip(rows, y, strict=True)]
        header = "@classLabel true\n@data\n" if suffix else ""
        texts[f"{name}_{part}{suffix}"] = header + "\n".join(rows)
    return texts


def write(folder, texts):
    folder.mkdir(parents=True)
    for name, text in texts.items():
        (folder / name).write_text(text)
    return folder


def zipped(texts, folder=""):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in texts.items():
            archive.writestr(folder + name, text)
    return buffer.getvalue()


def test_catalogue():
    sets = [find_dataset(name) for name in catalogue.NAKANO_SETS]
    assert (len(sets), sum(bool(info.labels) for info in sets)) == (85, 83)
    assert sum(info.swapped for info in sets) == 14
    assert sum(info.name != info.current_name for info in sets) == 22
    assert len(set(catalogue.DEVELOPMENT_SETS) & set(catalogue.NAKANO_SETS)) == 28
    assert all(find_dataset(name).name == name for name in catalogue.HOMENDA_SETS)
    for info in catalogue.DATASETS:
        if info.labels:
            assert (sum(info.train_counts), sum(info.test_counts)) == info.sizes()
            assert len(info.labels) == info.n_classes
    assert find_dataset("gunpoint") is find_dataset("GUN_POINT")
    assert find_dataset("FordA").sizes("current") == find_dataset("FordA").sizes(2015)[::-1]
    with pytest.raises(ValueError, match="Did you mean Coffee"):
        find_dataset("Cofee")


def test_loading_imports_nothing_heavy():
    code = (
        "import sys, tsclass.data.archive.catalogue, tsclass.data.options;"
        "assert 'numpy' not in sys.modules;"
        "import tsclass; tsclass.read_series; tsclass.load_dataset('Coffee');"
        "assert not {'sklearn', 'pandas', 'requests', 'pyts', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("name", catalogue.BUNDLED_SETS)
def test_bundled_sets_need_no_download(name):
    X_train, y_train, X_test, y_test = load_dataset(name)
    assert (len(X_train), len(X_test)) == (len(y_train), len(y_test)) == find_dataset(name).sizes()
    assert X_train.dtype == np.float64
    assert y_train.dtype.kind == ("U" if name == "BasicMotions" else "i")


@given(st.lists(st.floats() | st.integers(-(10**7), 10**7).map(lambda n: (10 * n + 5) / 1e6)))
def test_rounding_equals_printing_and_parsing(values):
    expected = [float(f"{value:.5g}") for value in values]
    np.testing.assert_array_equal(round_to_2015(np.array(values)), expected)


def test_either_edition_gives_either_editions_splits(tmp_path, monkeypatch):
    train, test = made_up(SWAPPED)
    old = write(tmp_path / "old" / SWAPPED, files(SWAPPED, [train, test], suffix=""))
    renumbered = [(X, y - 1) for X, y in (test, train)]
    new = write(tmp_path / "new" / SWAPPED, files(SWAPPED, renumbered))
    expected = load_dataset(SWAPPED, data_dir=old)
    np.testing.assert_equal(load_dataset(SWAPPED, edition=2015, data_dir=new.parent), expected)
    np.testing.assert_equal(expected[1::2], (train[1], test[1]))
    swapped = load_dataset(SWAPPED, edition="current", data_dir=old)
    np.testing.assert_equal(swapped, (*expected[2:], *expected[:2]))
    monkeypatch.setenv("TSCLASS_DATA", str(tmp_path))
    np.testing.assert_equal(load_dataset(SWAPPED, edition="current"), (*test, *train))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda a, b: (b, a), "601 training and 20 test cases, not 20 and 601"),
        (lambda a, b: (a, (b[0][1:], b[1][1:])), "600 test cases"),
        (lambda *splits: [(X[:, 1:], y) for X, y in splits], "length 69, not 70"),
        (lambda *splits: [(X, y + 6) for X, y in splits], "labels are 7, 8, not 1, 2"),
        (lambda *splits: [(X, 3 - y) for X, y in splits], "class 1 has 14"),
        (lambda *splits: [(X, 0 * y) for X, y in splits], "1 classes, not 2"),
    ],
)
def test_other_data_is_refused(tmp_path, damage, message):
    folder = write(tmp_path / "flat", files(SMALL, damage(*made_up(SMALL))))
    with pytest.raises(ValueError, match=f"flat is not the archive's {SMALL}: .*{message}"):
        load_dataset(SMALL, data_dir=folder)


def test_a_data_folder_is_the_only_place_looked_in(tmp_path):
    own = [(np.array([[0.123456789, 2.0]]), ["a"])] * 2
    (tmp_path / "Mine.zip").write_bytes(zipped(files("Mine", own)))
    assert load_dataset("mine", data_dir=tmp_path)[0].tolist() == [[0.123456789, 2.0]]
    with pytest.raises(FileNotFoundError, match=f"Gun_Point or GunPoint in .*{tmp_path.name}"):
        load_dataset("GunPoint", data_dir=tmp_path)
    with pytest.raises(ValueError, match="Unknown data set"):
        load_dataset("Yours", data_dir=tmp_path)
    with pytest.raises(ValueError, match="not in the 2015 edition"):
        load_dataset("Crop", edition="2015")
    assert [path.name for path in tmp_path.iterdir()] == ["Mine.zip"]


GOOD = zipped(files(f"{SMALL}1", made_up(SMALL)), folder="extra/")


@pytest.fixture
def server(monkeypatch):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            server.paths.append(self.path)
            status, body, length = server.answers[min(len(server.paths), len(server.answers)) - 1]
            server.before_answer()
            self.send_response(status)
            self.send_header("Content-Length", length or len(body))
            self.send_header("Retry-After", "7" if status == 429 else "")
            server.agent = self.headers["User-Agent"]
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.answers, server.before_answer = [], [(200, GOOD, 0)], lambda: None
        server.handle_error = lambda *arguments: None
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("TSCLASS_ARCHIVE_URL", f"http://127.0.0.1:{server.server_port}/zips/")
        monkeypatch.setattr("time.sleep", (waits := []).append)
        server.waits = waits
        yield server
        server.shutdown()


def test_download_retries_and_then_needs_no_network(server, tmp_path, capfd):
    server.answers = [(503, b"", 0), (200, GOOD[:999], len(GOOD)), (200, GOOD, 0)]
    first = load_dataset(SMALL)
    np.testing.assert_equal(load_dataset(SMALL), first)
    np.testing.assert_equal(first[0], round_to_2015(made_up(SMALL)[0][0]))
    assert server.paths == [f"/zips/{SMALL}1.zip"] * 3
    assert [path.name for path in (tmp_path / "cache").iterdir()] == [f"{SMALL}1.zip"]
    assert capfd.readouterr() == ("", "")


def test_download_draws_a_bar_on_a_terminal(server, monkeypatch):
    terminal = type("Terminal", (io.StringIO,), {"isatty": lambda self: True})()
    monkeypatch.setattr(sys, "stderr", terminal)
    server.before_answer = lambda: threading.Event().wait(1.1)  # the bar waits a second
    with show_progress():
        load_dataset(SMALL)
    assert f"Downloading {SMALL}1.zip" in terminal.getvalue()


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((404, b"", 0), "answered 404"),
        ((200, b"<html>Moved</html>", 0), "not a complete zip"),
        ((200, GOOD[: len(GOOD) // 2], 0), "not a complete zip"),
        ((200, GOOD[: len(GOOD) // 2], len(GOOD)), "broke off"),
        ((200, GOOD.replace(b"0.1", b"0.2"), 0), "cannot be unzipped"),
        ((200, zipped({"README": "moved"}), 0), "no _TRAIN and _TEST"),
    ],
    ids=["404", "page", "half", "cut", "damaged", "other"],
)
def test_failed_download_says_what_to_do_and_leaves_nothing(server, tmp_path, answer, cause):
    server.answers = [answer]
    with pytest.raises(OSError, match=f"http://127.0.0.1.*{cause}.*cache by hand"):
        load_dataset(SMALL)
    assert list((tmp_path / "cache").iterdir()) == []
    write(tmp_path / "cache" / SMALL, files(SMALL, made_up(SMALL)))
    assert len(load_dataset(SMALL)[0]) == 20


def test_download_times_out(server, monkeypatch):
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.05)
    release = threading.Event()
    server.before_answer = release.wait
    try:
        with pytest.raises(OSError, match="no answer"):
            load_dataset(SMALL)
    finally:
        release.set()


def test_two_processes_download_at_once(server, tmp_path):
    server.before_answer = threading.Barrier(2, timeout=60).wait
    code = f"import tsclass; assert len(tsclass.load_dataset({SMALL!r})[2]) == 601"
    processes = [subprocess.Popen([sys.executable, "-c", code]) for _ in range(2)]
    assert [process.wait() for process in processes] == [0, 0]
    assert [path.read_bytes() for path in (tmp_path / "cache").iterdir()] == [GOOD]


def test_zenodo_serves_when_the_archive_is_down_and_its_checksums_count(
    server, tmp_path, monkeypatch
):
    address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setenv("TSCLASS_ZENODO_URL", address)
    texts = {name: text.encode() for name, text in files(f"{SMALL}1", made_up(SMALL)).items()}
    entries = [
        {
            "key": name,
            "checksum": f"md5:{hashlib.md5(text).hexdigest()}",
            "links": {"self": f"{address}/{name}"},
        }
        for name, text in texts.items()
    ]
    listing, parts = (
        (200, json.dumps({"files": entries}).encode(), 0),
        [(200, text, 0) for text in texts.values()],
    )
    server.answers = [*[(503, b"", 0)] * 3, listing, parts[1], (429, b"", 0), listing, *parts]
    with pytest.raises(OSError, match=r"answered 503.*does not match its checksum"):
        load_dataset(SMALL)
    umask = os.umask(0o022)
    try:
        assert len(load_dataset(SMALL)[0]) == 20
    finally:
        os.umask(umask)
    assert server.paths[3] == f"/api/records/{catalogue.ZENODO_RECORDS[SMALL + '1']}"
    assert (len(server.paths), server.waits[-1], server.agent[:8]) == (9, 7, "tsclass/")
    assert all(path.stat().st_mode & 0o044 == 0o044 for path in (tmp_path / "cache").rglob("*"))


def test_a_dead_host_costs_three_requests_and_one_message(server, tmp_path, capsys):
    server.answers = [(503, b"", 0)]
    command = "reproduce table2 --datasets all --methods euclid --jobs 1 --out"
    assert main([*command.split(), str(tmp_path)]) == 1
    said = capsys.readouterr().err
    assert (len(server.paths), said.count("Could not download"), said.count("euclid on")) == (
        3,
        1,
        3,
    )
    assert re.search(r"Downloading 82 sets, about [67]\d\d MB", said)


def test_the_whole_archives_zip_is_found_and_a_password_is_named(tmp_path):
    content = bytearray(zipped(files(SMALL, made_up(SMALL)), folder=f"UCR/{SMALL}/"))
    (tmp_path / "UCRArchive_2018.zip").write_bytes(content)
    assert len(load_dataset(SMALL, data_dir=tmp_path)[0]) == 20
    for entry in re.finditer(b"PK\1\2", bytes(content)):
        content[entry.start() + 8] |= 1
    (tmp_path / "UCRArchive_2018.zip").write_bytes(content)
    with pytest.raises(ValueError, match="has a password"):
        load_dataset(SMALL, data_dir=tmp_path)


def test_exchanged_files_are_mended_and_other_values_get_no_verdict(tmp_path, capsys):
    coffee = load_dataset("Coffee")
    swapped = write(tmp_path / "swapped", files("Coffee", [coffee[2:], coffee[:2]]))
    np.testing.assert_equal(load_dataset("Coffee", data_dir=swapped), coffee)
    noise = write(tmp_path / "noise", files("Coffee", made_up("Coffee")))
    command = (
        f"reproduce table2 --datasets Coffee --methods euclid --data-dir {noise} --out {tmp_path}"
    )
    assert main(command.split()) == 1
    printed = capsys.readouterr().out
    assert "OTHER DATA: these values of Coffee" in printed
    assert "DIFFERS" not in printed


def test_every_set_of_both_archives_has_a_name_and_a_record(server):
    assert [len(names) for names in catalogue.SET_LISTS.values()] == [85, 10, 128, 30]
    assert {info.current_name for info in catalogue.DATASETS} < catalogue.ZENODO_RECORDS.keys()
    ragged = "@classLabel true\n@data\n1,?,3:a\n1,2:b\n"
    server.answers = [(200, zipped({"PLAID_TRAIN.ts": ragged, "PLAID_TEST.ts": ragged}), 0)]
    np.testing.assert_equal(load_dataset("plaid")[0], [[1, np.nan, 3], [1, 2]])
