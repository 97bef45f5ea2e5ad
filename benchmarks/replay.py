"""Times `replay` on a bulk export, and on single stays of growing length.

python -m benchmarks.replay [RESOURCES]

The export is costly for its size: every resource is one that we read, and there is a set of results
to assess for about every seven. A real export is mostly codes that no score needs.
"""

import gzip
import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.batch import timed_with_workers
from benchmarks.charts import ICD_CODES
from benchmarks.processes import COMMAND
from cds_service.cohort.problems import Problems
from cds_service.cohort.replay.playing import StayReplayer
from cds_service.cohort.stays import Cohort, read_stays
from cds_service.site.folder import load_site
from fixtures.resources import (
    ICD10CM,
    PATIENT_ID,
    Json,
    condition,
    covid_test,
    encounter,
    patient,
    when,
)
from fixtures.stories import labs, vitals

RESOURCES = 1_000_000
DIFFERENT_STAYS = 100
DAYS = (10, 40, 160, 320)
FITTED_SITE = Path(__file__).parents[1] / "fixtures" / "site"


def stay(days: int, random: Random, covid: bool, ill: bool, gcs: bool) -> list[Json]:
    """Observations every 4 h, and blood tests every day that are issued 90 minutes later."""
    found = [patient(random.randint(20, 95)), encounter("IMP", 0, 24 * days)]
    found += [condition(code, ICD10CM) for code in random.sample(ICD_CODES, 5)]
    found.append(covid_test(0.5, covid))
    for hour in range(0, 24 * days, 4):
        found += vitals(
            hour,
            (round(random.gauss(108 if ill else 128, 13)), 70),
            respiratory_rate=round(random.gauss(23 if ill else 17, 2.5)),
            heart_rate=round(random.gauss(104 if ill else 80, 12)),
            spo2=min(round(random.gauss(93 if ill else 97, 1.8)), 100),
            oxygen_flow=random.choice((8, 10)) if ill else 0,
            gcs=15 if gcs else None,
        )
        if hour % 24 == 0:
            results = labs(hour + 1, creatinine=round(random.uniform(0.7, 1.4), 2))
            found += [result | {"issued": when(hour + 2.5)} for result in results]
    return found


def stays() -> Iterator[list[Json]]:
    """A fifth have COVID-19, a tenth are on high oxygen throughout, and a third have no GCS."""
    random = Random(1)
    for n in range(DIFFERENT_STAYS):
        yield stay(random.randint(2, 14), random, n % 5 == 0, n % 10 == 0, n % 3 != 0)


def write_export(path: Path, size: int) -> int:
    """Returns how many resources it wrote: `size`, and the rest of the last stay."""
    texts = [
        "".join(json.dumps(resource, separators=(",", ":")) + "\n" for resource in each)
        .replace('"id":"', '"id":"@')
        .replace(f"Patient/{PATIENT_ID}", f"Patient/@{PATIENT_ID}")
        for each in stays()
    ]
    written = number = 0
    with gzip.open(path, "wt", compresslevel=1) as file:
        while written < size:
            text = texts[(number := number + 1) % len(texts)]
            file.write(text.replace("@", f"{number}-"))
            written += text.count("\n")
    return written


def seconds_for_one_stay(days: int, site_folder: Path | None) -> float:
    """Processor time, for a patient with COVID-19 who is on high oxygen throughout."""
    site = load_site(site_folder)
    with TemporaryDirectory() as folder:
        path = Path(folder) / "stay.ndjson"
        path.write_text("\n".join(map(json.dumps, stay(days, Random(1), True, True, True))))
        (only,) = read_stays(Cohort([path]), site, Problems())
    play, times = StayReplayer(site), []
    for _ in range(2):
        start = time.process_time()
        play(only)
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    print("| Days in the stay | Processor ms a day | With fitted models |\n|---|---|---|")
    for days in DAYS:
        plain, fitted = (1000 * seconds_for_one_stay(days, s) / days for s in (None, FITTED_SITE))
        print(f"| {days} | {plain:.1f} | {fitted:.1f} |", flush=True)
    with TemporaryDirectory() as folder:
        wanted = int(sys.argv[1]) if sys.argv[1:] else RESOURCES
        size = write_export(Path(folder) / "export.ndjson.gz", wanted)
        command = [COMMAND, "replay", "export.ndjson.gz", "--out", "report"]
        seconds, processor, memory = timed_with_workers(command, folder)
        sets = json.loads((Path(folder) / "report" / "metrics.json").read_text())["result_sets"]
    print("\n| Resources | Sets of results | Seconds | Processor seconds | Peak MB |")
    print("|---|---|---|---|---|")
    print(f"| {size:,} | {sets:,} | {seconds:.1f} | {processor:.1f} | {memory:.0f} |")


if __name__ == "__main__":
    main()
