"""Scores the promotion policy on the sentences of `policy.toml`.

python -m benchmarks.policy
"""

import tomllib
from pathlib import Path

from dawnpost.desk.memory.policy import judge


def main():
    for language, kinds in tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")).items():
        for kind, sentences in kinds.items():
            reasons = [refusal.reason for each in sentences if (refusal := judge(each))]
            print(f"{language} {kind}: {len(reasons)} of {len(sentences)} refused, {reasons.count(kind)} as that kind")


if __name__ == "__main__":
    main()
