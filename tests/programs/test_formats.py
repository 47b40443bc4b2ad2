import gzip
import resource
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from scipy.stats import ttest_ind
from support import idx_bytes, run

RNG = np.random.default_rng(0)
INPUTS, LABELS = RNG.normal(size=(30, 4)).round(3), np.arange(30) % 3
FRAME = pd.DataFrame(INPUTS, columns=list("abcd")).assign(kind=np.array(["ant", "bee", "cat"])[LABELS])
SMALL = "network.ini --network.epochs=0 --sweep.width=1 --sweep.seed=0 --sweep.switch_point=0 --sweep.samples=1"


def as_read(options):
    """The test examples that a job gets, and what `plan` says of its data."""
    run(f"ddsweep dump {SMALL} {options} --out cell.h5")
    with h5py.File("cell.h5") as cell:
        return cell["test_inputs"][:], cell["test_targets"][:], run(f"ddsweep plan {SMALL} {options}").stdout


def save_text(text, encoding="utf-8"):
    Path("data").write_bytes(text.encode(encoding))


def save_hdf5(**arrays):
    with h5py.File("data", "w") as file:
        for name, array in arrays.items():
            file[name] = array


def save_matlab():
    with h5py.File("data", "w", userblock_size=512) as file:
        file["X"], file["y"] = INPUTS.T, LABELS[None].astype(float)
        for name in file:
            file[name].attrs["MATLAB_class"] = np.bytes_("double")
    with open("data", "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")


def save_lzf():
    with h5py.File("data", "w") as file:
        file.create_dataset("x", data=INPUTS, compression="lzf", shuffle=True, chunks=(16, 4))
        file.create_dataset("y", data=LABELS, compression="lzf")
        assert file["y"].id.get_storage_size() < LABELS.nbytes


def save_with(save, *arrays, **named):
    with open("data", "wb") as file:
        save(file, *arrays, **named)


CSV = FRAME.to_csv(index=False)
SAME_DATA = {
    "pandas index": (lambda: FRAME.to_csv("data"), "kind"),
    "R table": (lambda: FRAME.to_csv("data", sep=" ", index_label=False, quoting=2), "kind"),
    "German Excel": (lambda: save_text("Messung;;;;\r\n;;;;\r\n" + FRAME.to_csv(index=False, sep=";", decimal=",").replace("\n", "\r\n"), "utf-8-sig"), "kind"),
    "no header": (lambda: FRAME.to_csv("data", index=False, header=False, sep="\t"), "-1"),
    "spaces and capitals": (lambda: save_text(CSV.replace(",", " , ").upper()), "kind"),
    "trailing commas": (lambda: save_text(CSV.replace("\n", ",\n")), "-1"),
    "gzip": (lambda: Path("data").write_bytes(gzip.compress(CSV.encode())), "4"),
    "savetxt": (lambda: np.savetxt("data", np.c_[INPUTS, LABELS], header="a b c d y"), "y"),
    "npy": (lambda: save_with(np.save, np.asfortranarray(np.c_[INPUTS, LABELS], ">f8")), "-1"),
    "npz, text labels": (lambda: save_with(np.savez_compressed, rows=INPUTS, kind=FRAME.kind.to_numpy(str)), "kind"),
    "npz, one-hot": (lambda: save_with(np.savez, X=INPUTS.reshape(30, 2, 2), y=np.eye(3, dtype=bool)[LABELS]), "y"),
    "hdf5": (lambda: save_hdf5(**{"set/rows": INPUTS, "set/kind": list(FRAME.kind)}), "set/kind"),
    "hdf5, links": (lambda: save_hdf5(**{"a/b": INPUTS, "a/c": LABELS, "x": h5py.SoftLink("/a/b"), "set": h5py.SoftLink("/a"), "a/loop": h5py.SoftLink("/"), "lost": h5py.SoftLink("/none")}), "set/c"),
    "hdf5, lzf": (save_lzf, "y"),
    "MATLAB 7.3": (save_matlab, "y"),
    "libsvm, comments": (lambda: save_text("".join(f"{y} " + " ".join(f"{j + 1}:{v}" for j, v in enumerate(x)) + [' # "a\n', '#b"\n', "\n"][y] for x, y in zip(INPUTS, LABELS))), "0"),
    "libsvm": (lambda: save_text("".join(f"{y} " + " ".join(f"{j + 1}:{v}" for j, v in enumerate(x)) + "\n" for x, y in zip(INPUTS, LABELS))), "0"),
}


@pytest.mark.parametrize("form", SAME_DATA)
def test_every_form_is_the_same_data(form):
    Path("clean.csv").write_text(CSV)
    run(f"ddsweep run {SMALL} --data.source=clean.csv --data.label=kind")
    save, label = SAME_DATA[form]
    save()
    assert "nothing to compute" in run(f"ddsweep run {SMALL} --data.source=data --data.label={label}").stderr


LABEL_FILES = {
    "y.txt": lambda path: np.savetxt(path, LABELS),
    "y.csv": lambda path: FRAME.kind.to_csv(path),
    "named.txt": lambda path: ("small " + FRAME.kind).to_csv(path, index=False),
    "one-hot.tsv": lambda path: np.savetxt(path, np.eye(3)[LABELS], "%d", "\t"),
    "y.npy": lambda path: np.save(path, LABELS),
    "y.npz": lambda path: np.savez(path, FRAME.kind.to_numpy(str)),
    "y-idx1-ubyte": lambda path: path.write_bytes(idx_bytes(LABELS.astype(np.uint8))),
}


@pytest.mark.parametrize("name", LABEL_FILES)
def test_labels_may_be_in_a_file_of_their_own(name):
    holed = np.where(INPUTS == INPUTS[7, 2], np.nan, INPUTS)
    np.savez("both.npz", x=holed, y=LABELS)
    run(f"ddsweep run {SMALL} --data.source=both.npz --data.missing=drop")
    Path("set").mkdir()
    np.savetxt("set/x.txt", holed)
    np.save("set/x.npy", holed)
    LABEL_FILES[name](Path("set", name))
    for source, label in (("x.txt", f"set/{name}"), ("x.npy", name if "." in name else f"set/{name}")):
        options = f"--data.source=set/{source} --data.label={label} --data.missing=drop"
        assert "nothing to compute" in run(f"ddsweep run {SMALL} {options}").stderr


def test_a_file_of_labels_must_fit_its_examples():
    np.savetxt("x.txt", INPUTS)
    plan = f"ddsweep plan {SMALL} --data.source=x.txt --data.label=y.txt"
    np.savetxt("y.txt", LABELS[2:])
    assert "30 examples, but 28 labels" in run(plan, 2).stderr
    Path("y.txt").write_text("".join(f"{i},{i % 9}\n" for i in range(30)))
    assert "decimal comma" in run(plan, 2).stderr
    np.save("x.npy", INPUTS)
    assert "1 regression target" in run(plan + " --data.decimal=comma --data.source=x.npy").stdout
    pd.Series(INPUTS[:, 0]).to_csv("y.txt")
    assert "1 regression target" in run(plan).stdout
    pd.Series(INPUTS[:, 0], name="y").to_csv("y.txt", index_label="row")
    assert "numbers the rows" in run(plan, 2).stderr
    np.savetxt("y.txt", LABELS)
    assert "both data.test and data.test_label" in run(plan + " --data.test=x.txt", 2).stderr
    assert "30 test examples" in run(plan + " --data.test=x.txt --data.test_label=y.txt").stdout


def test_named_arrays_need_no_keys_and_may_have_several_targets():
    np.savez("set.npz", x_train=INPUTS, y_train=INPUTS[:, :2], x_test=INPUTS[:5], y_test=INPUTS[:5, :2])
    inputs, targets, said = as_read("--data.source=set.npz")
    np.testing.assert_allclose(inputs, (INPUTS[:5] - INPUTS.mean(0)) / INPUTS.std(0), rtol=1e-6)
    np.testing.assert_allclose(targets, inputs[:, :2], rtol=1e-6)
    assert "4 features, 2 regression targets" in said


def test_netcdf_marks_of_missing_values_and_packing():
    packed = np.round(1000 * INPUTS - 500).astype("int16")
    packed[[3, 7], 1] = -9999
    save_hdf5(x=packed, y=LABELS, x_test=INPUTS, y_test=LABELS)
    with h5py.File("data", "r+") as file:
        file["x"].attrs.update(_FillValue=-9999, scale_factor=0.001, add_offset=0.5)
    assert "missing or NaN in 2 rows: row 3, column 1" in run(f"ddsweep plan {SMALL} --data.source=data", 2).stderr
    inputs, _, said = as_read("--data.source=data --data.missing=drop")
    whole = np.delete(INPUTS, [3, 7], 0)
    np.testing.assert_allclose(inputs, (INPUTS - whole.mean(0)) / whole.std(0), atol=1e-5)
    assert "dropped 2 rows" in said


def huge_npy():
    with open("data", "wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": (10**9, 1000)})


def huge_npz():
    huge_npy()
    header = Path("data").read_bytes()
    with zipfile.ZipFile("data", "w") as archive:
        for name in ("x.npy", "y.npy"):
            archive.writestr(name, header)


def huge_hdf5():
    with h5py.File("data", "w") as file:
        for name in "xy":
            file.create_dataset(name, (10**9, 1000), "f8", chunks=(10, 10))


def save_zip(name):
    with zipfile.ZipFile("data", "w") as archive:
        archive.writestr(name, "")


BAD_DATA = {
    "ragged": (lambda: save_text(CSV + "1,2\n"), "kind", "data: line 32 has 2 fields"),
    "no label": (lambda: save_text(CSV), "", "the columns are 'a', 'b', 'c', 'd', 'kind'"),
    "UTF-16": (lambda: save_text(CSV, "utf-16"), "kind", "save it as UTF-8"),
    "Latin-1": (lambda: save_text(CSV.replace("bee", "bée"), "latin-1"), "kind", "line 3 is not UTF-8"),
    "MATLAB 5": (lambda: save_with(savemat, {"x": INPUTS}), "y", "a MATLAB file older than 7.3, which ddsweep does not read. It reads"),
    "Parquet": (lambda: save_text("PAR1\x15\0\x15PAR1"), "y", "is a Parquet file"),
    "ARFF": (lambda: save_text("% Notes\n\n@RELATION set\n@attribute a numeric\n@data\n1,2\n3,4\n"), "1", "is an ARFF file"),
    "pickled frame": (lambda: FRAME.to_pickle("data"), "kind", "is a Python pickle"),
    "PyTorch": (lambda: save_zip("set/data.pkl"), "y", "is a PyTorch file"),
    "Excel": (lambda: save_zip("xl/workbook.xml"), "y", "is a spreadsheet"),
    "unknown": (lambda: save_with(LABELS.tofile), "y", "which ddsweep does not read"),
    "ids in an array": (lambda: save_with(np.savez, x=np.c_[INPUTS, np.arange(30)], y=LABELS), "y", "column 4 gives each row its own"),
    "NaN": (lambda: save_with(np.savez, x=np.where(INPUTS == INPUTS[7, 2], np.nan, INPUTS), y=LABELS), "y", "row 7, column 2"),
    "infinity": (lambda: save_with(np.savez, x=INPUTS, y=np.where(LABELS == 2, np.inf, 0)), "y", "row 2, its label is infinite"),
    "mismatch": (lambda: save_with(np.savez, x_train=INPUTS, y_train=LABELS, x_test=INPUTS[:, 1:], y_test=LABELS), "", "test examples have 3"),
    "one class": (lambda: save_with(np.savez, x=INPUTS, y=0 * LABELS), "y", "only one class"),
    "pickle": (lambda: save_with(np.savez, x=INPUTS, y=LABELS.astype(object)), "y", "y.npy: it holds pickled"),
    "huge npy": (huge_npy, "-1", "promises 8000000000000 bytes"),
    "huge npz": (huge_npz, "y", "promises 8000000000000 bytes"),
    "huge hdf5": (huge_hdf5, "y", "would take 8.0 TB"),
    "huge libsvm": (lambda: save_text("1 1:2 1999999999:3\n" * 900), "0", "TB"),
}


@pytest.mark.parametrize("fault", BAD_DATA)
def test_bad_data_gets_its_place_and_cause(fault):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    save, label, cause = BAD_DATA[fault]
    save()
    option = f"--data.label={label}" if label else ""
    assert cause in run(f"ddsweep plan {SMALL} --data.source=data {option}", 2, preexec_fn=cap).stderr


def test_a_test_file_must_have_the_same_columns():
    FRAME.to_csv("train.csv", index=False)
    FRAME[["b", "a", "c", "d", "kind"]].to_csv("test.csv", index=False)
    message = run(f"ddsweep plan {SMALL} --data.source=train.csv --data.test=test.csv --data.label=kind", 2).stderr
    assert "test.csv: its columns are 'b', 'a'" in message


@pytest.mark.parametrize("form", ["libsvm", "npy"])
def test_only_tables_have_categories(form):
    SAME_DATA[form][0]()
    assert "is for tables" in run(f"ddsweep plan {SMALL} --data.source=data --data.categories=1", 2).stderr


def test_a_key_with_no_effect_is_named():
    assert "warning: data.noise has no effect" in run("ddsweep plan ridge.ini --data.noise=0.2").stderr


def test_an_empty_override_unsets_a_key():
    Path("job.ini").write_text("[data]\nsource = images\ntest = absent.csv\n[sweep]\nsamples = 5\nwidth = 2\n")
    run("ddsweep plan job.ini", 2)
    assert "120 test examples" in run("ddsweep plan --data.test= job.ini").stdout


def test_data_that_would_mislead_is_swept_with_a_warning():
    assert "warning" not in run(f"ddsweep run {SMALL}").stderr
    FRAME.to_csv("both.csv", index_label="id")
    said = run(f"ddsweep run {SMALL} --data.source=both.csv --data.test=both.csv --data.label=kind --data.keep=id --out b.h5").stderr
    assert "warning: 100% of the test examples" in said
    for command in ("status", "claims"):
        assert "100% of the test examples" in run(f"ddtool {command} b.h5").stdout


PUBLISHED = {
    "winequality-red.csv --data.label=quality --data.task=classification": "11 features, 6 classes; classes 3 (10), 4 (53), 5 (681), 6 (638), 7 (199), 8 (18)",
    "iris.data --data.label=-1": "4 features, 3 classes; classes iris-setosa (50), iris-versicolor (50), iris-virginica (50)",
    "mnist_kaggle_sample.csv --data.label=label --data.task=classification": "22 training examples, 5 test examples, 784 features, 8 classes",
    "mnist_train_100.csv --data.label=0": "80 training examples, 20 test examples, 784 features, 10 classes",
    "Heart.csv --data.label=AHD --data.missing=drop": "18 features, 2 classes; dropped the column of row names; dropped 6 rows",
    "Heart.csv --data.label=AHD --data.ignore=Ca,Thal": "classes no (164), yes (139)",
    "penguins.csv --data.label=species --data.missing=drop": "10 features, 3 classes; dropped 11 rows",
    "breast-cancer-wisconsin.data --data.label=-1 --data.ignore=0 --data.missing=drop": "9 features, 2 classes; ignored column 0; dropped 16 rows",
    "german.csv --data.label=-1": "classes 1 (700), 2 (300)",
    "heart_scale": "13 features, 2 classes; classes -1 (150), 1 (120)",
    "iris.npz": "104 training examples, 15 test examples, 4 features, 3 classes",
    "digits_compressed.npz --data.label=target_data": "138 training examples, 34 test examples, 784 features, 10 classes",
    "keras_style.npz": "1,000 training examples, 200 test examples, 784 features, 10 classes",
    "caffe_sample_data_2_gzip.h5 --data.label=label": "8 training examples, 2 test examples, 240 features, 10 classes",
}


@pytest.mark.parametrize("options", PUBLISHED)
def test_published_data_sets(shared, options):
    assert PUBLISHED[options] in as_read(f"--data.source={shared}/data/formats/{options}")[2]


@pytest.mark.parametrize("name", ["data_float32_2x3_forder.npy", "data_uint8_2x3_forder.npy",
                                  "example_f64_big_endian_fortran.npy", "65x65-float16.npy"])
def test_published_arrays(shared, name):
    path = shared / "data" / "formats" / name
    inputs, targets, _ = as_read(f"--data.source={path} --data.test={path} --data.label=-1 "
                                 "--data.task=regression --data.scale=none")
    np.testing.assert_array_equal(np.c_[inputs, targets], np.load(path).reshape(len(inputs), -1))


def test_mnist1d_is_generated_balanced_and_standardised():
    inputs, targets, plan = as_read("--data.source=mnist1d")
    assert "20,000 training examples, 12,000 test examples, 40 features, 10 classes" in plan
    assert (targets.sum(0) == 1200).all() and (inputs.mean(), inputs.std()) == pytest.approx((0, 1), abs=0.02)
    assert "own labels and test set" in run(f"ddsweep plan {SMALL} --data.source=mnist1d --data.label=3", 2).stderr


def test_mnist1d_has_the_distribution_of_its_authors_file(shared):
    def statistics(x):
        """Each point, and each product of differences up to twelve points apart, which shows the shapes."""
        steps = np.diff(x)
        products = [(steps[:, lag:] * steps[:, :39 - lag]).mean(1) for lag in range(13)]
        return np.column_stack([x, x ** 2, *products, (steps ** 3).mean(1)])

    inputs, targets, _ = as_read("--data.source=mnist1d")
    theirs = np.load(shared / "data" / "mnist1d" / "mnist1d_4000_12000.npz")
    for label in range(10):
        samples = statistics(inputs[targets[:, label] == 1]), statistics(theirs["x_test"][theirs["y_test"] == label])
        # 940 comparisons pass this together 99 times in 100.
        assert ttest_ind(*samples, equal_var=False).pvalue.min() > 1e-5
