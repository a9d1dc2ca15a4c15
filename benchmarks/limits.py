"""Time and memory of `balanced` on the worst comments, on one thread: `python -m benchmarks.limits`."""

import random
import resource

from benchmarks.tables import print_table
from benchmarks.timing import cpu_seconds
from lexicons.loader import load_lexicon
from pipeline.records import MAX_CHARACTERS, Comment
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages
from pipeline.training.cloaking import disguise


def main() -> None:
    rng = random.Random(0)
    words = [entry.word for entry in load_lexicon(["bundled"]).entries]
    chinese, english = ([word for word in words if word.isascii() == latin] for latin in (False, True))
    floods = {
        "homophones": "".join(
            disguise(word, "homophone", rng) for word in rng.choices(chinese, k=MAX_CHARACTERS)
        ),
        "leetspeak": " ".join(
            disguise(word, "leetspeak", rng) for word in rng.choices(english, k=MAX_CHARACTERS)
        ),
        "initials and digits": "".join(rng.choices("你sbnmcd 1248.", k=MAX_CHARACTERS)),
    }
    stages = Stages(PipelineSettings(cache_size=0, threads=1, device="cpu"))
    stages.moderate([Comment("", text[:500]) for text in floods.values()])
    rows = []
    for name, text in floods.items():
        for length in (MAX_CHARACTERS // 4, MAX_CHARACTERS // 2, MAX_CHARACTERS):
            unveiling, records = cpu_seconds(stages.unveil, [Comment("", text[:length])])
            classifying, (verdict,) = cpu_seconds(stages.classify, records)
            rows.append(
                (name, f"{length:,}", f"{unveiling:.1f}", f"{classifying:.1f}", verdict.unassessed or "")
            )
    print_table(["made of", "characters", "seconds to unveil", "to classify", "unassessed"], rows)
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MB")


if __name__ == "__main__":
    main()
