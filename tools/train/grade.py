"""Train a House-Brackmann classifier, and write it with its model card.

On simulated patients, as the models that ship were:
    python -m tools.train.grade [KIND]
On a clinic's own photo folders, videos or sessions:
    python -m tools.train.grade [KIND] --data DIR --grades TABLE.csv --out MODEL.onnx
KIND is measures, mosaic (the published network) or mosaic_sides (our own, on the same pictures).
"""

import argparse
import sys
from importlib.util import find_spec
from pathlib import Path

from hemiface.errors import HemifaceError
from hemiface.face.grading.classifier import OUR_MODELS
from hemiface.face.grading.estimate import CAVEAT
from tools.train import card, on_measures
from tools.train.cases import Case

PATIENTS = 720
_LEAST_PATIENTS = 5


def train(options: argparse.Namespace) -> None:
    on_mosaic = options.kind != "measures"
    if on_mosaic and not find_spec("torch"):
        raise HemifaceError("The mosaic network needs PyTorch: uv pip install --group train.")
    out = options.out or OUR_MODELS[options.kind]
    extra: list[Case] = []
    if options.data:
        cases, origin = _from_clinic(options, out)
    else:
        from tools.train import cohort

        count = options.patients
        cases = cohort.cases(count, "train", on_mosaic)
        data = (
            "Simulated flaccid, synkinetic and healthy patients on the training heads, half of "
            "them avatars and half draped photos, with nine stills each in varied light and "
            "posture and one in five on a poor webcam. They are seen through the real tracker and "
            "labelled from their true function. In a split, a whole family counts as one patient."
        )
        if not on_mosaic:
            cases = [case for case in cases if case.performance.whole]
            extra = cohort.unrendered_cases(range(count, 6 * count))
            data += (
                f" Another {len(extra)} were not rendered: they are learnt from, with the "
                "tracker's errors added to their true measures, and never scored. Rendered, less "
                "those that would get no grade, as with hair over a brow:"
            )
        command = f"python -m tools.train.grade {options.kind} --patients {count}"
        origin = card.Origin(CAVEAT, data, command)

    if on_mosaic:
        from tools.train import on_mosaic as published
        from tools.train import on_sides

        network = published if options.kind == "mosaic" else on_sides
        trained = network.train(cases, options.seed, options.epochs)
    else:
        trained = on_measures.train(cases, options.seed, extra)
    written = card.save(trained, cases, origin, out)
    agreement = trained.agreement
    print(
        f"Held out, {agreement.count} examinations: {agreement.within(0):.0%} exact, "
        f"{agreement.within(1):.0%} within one grade, weighted kappa {agreement.kappa:.2f}."
    )
    print(f"Wrote {out} and {written}")


def _from_clinic(options: argparse.Namespace, out: Path) -> tuple[list[Case], card.Origin]:
    from tools.train import clinic

    if out.suffix != ".onnx":
        raise HemifaceError(f"{out} is not named as a model: end its name in .onnx.")
    taken = [path for path in (out, out.with_suffix(".md")) if path.exists()]
    if taken and not options.overwrite:
        raise HemifaceError(f"{taken[0]} exists: choose another name, or add --overwrite.")
    out.parent.mkdir(parents=True, exist_ok=True)
    cases = clinic.cases(options.data, options.grades, options.kind != "measures", options.mirrored)
    patients = len({case.patient for case in cases})
    if patients < _LEAST_PATIENTS or len({case.grade for case in cases}) < 2:
        raise HemifaceError(
            f"Only {patients} patients can be used: training needs at least {_LEAST_PATIENTS}, "
            "of more than one grade."
        )
    return cases, card.Origin(
        f"Trained on {patients} of a clinic's own patients. Not clinically validated.",
        f"{patients} patients, with the clinic's own grades:",
        f"python -m tools.train.grade {options.kind} --data DIR --grades TABLE --out {out.name}",
    )


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("kind", nargs="?", choices=OUR_MODELS, default="measures")
    add("--data", type=Path, metavar="DIR", help="holds the examinations that the table names")
    add("--grades", type=Path, metavar="TABLE", help="CSV with the columns examination and grade")
    add("--out", type=Path, metavar="MODEL.onnx")
    add("--overwrite", action="store_true", help="replace an earlier model")
    add("--mirrored", action="store_true", help="the photos and videos are mirror images")
    add("--patients", type=int, default=PATIENTS, help="how many to simulate")
    add("--epochs", type=int, default=40, help="of a mosaic network")
    add("--seed", type=int, default=0)
    options = parser.parse_args(arguments)
    if (options.data or options.grades) and not (options.data and options.grades and options.out):
        parser.error("training on your own data needs --data, --grades and --out")
    try:
        train(options)
    except HemifaceError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"Cannot use {error.filename} ({error.strerror}): check its name and permissions.")


if __name__ == "__main__":
    main()
