"""Kill a run fifty times at seeded random moments, resuming it after each."""

import json
import os
import random
import signal
import sys
import time
from pathlib import Path

from tests.toy_state import Toy, toy_study


def main(folder):
    toy, moments = Toy(folder), random.Random(50)
    study = toy_study(rules={"counties": "match"}, min_steps=30_000)
    toy.run(study, folder / "warm")
    began = time.monotonic()
    toy.run(study, folder / "calm")
    length = time.monotonic() - began
    kills, runs = 0, []
    while kills < 50:
        out = folder / f"killed-{len(runs)}"
        # A few kills each, so that they fall in the pilots, the sampling and the checks alike.
        for _ in range(min(5, 50 - kills)):
            child = os.fork()
            if not child:
                toy.run(study, out)
                os._exit(0)
            time.sleep(moments.uniform(0, length / 2))
            os.kill(child, signal.SIGKILL)
            kills += os.WIFSIGNALED(os.waitpid(child, 0)[1])
        toy.run(study, out)
        runs.append(str(out))
    print(json.dumps({"kills": kills, "runs": runs}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
