"""The Tad paper's experiments (§4, §6, §7) on HateXplain, with a frozen bert-base-uncased.

Finished runs and the encoder's states are kept in --work, so the same command resumes.
"""

import json
import random
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean, stdev
from typing import Annotated

import torch
import typer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from benchmarks.results import publish
from pipeline.classifying.encoded import FrozenEmbedding, encoder_embedding
from pipeline.classifying.examples import Example
from pipeline.classifying.network import Tad
from pipeline.classifying.options import Architecture, EncoderChoice, Schedule
from pipeline.classifying.passages import Passage, passage_of
from pipeline.classifying.questions import Heads, log_probs_of
from pipeline.records import LABELS, OPEN, Comment
from pipeline.runtime.devices import pick_device
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages
from pipeline.training.dataset import Dataset
from pipeline.training.fitting import Fit
from pipeline.training.metrics import macro_f1
from pipeline.training.states import remembering
from pipeline.versions import fingerprint
from recipes.labelled import hatexplain_example, hatexplain_posts, hatexplain_targets

ENCODER = EncoderChoice(name="google-bert/bert-base-uncased")
WIDTH = 64
SEEDS = (0, 1, 2)
DOMAINS = {  # Table 1
    "Ethnicity": "African Asian Hispanic Indian Jewish Caucasian Arab",
    "Religion": "Buddhism Christian Islam Nonreligious Hindu",
    "Sexorient": "Bisexual Asexual Heterosexual Homosexual",
}


@dataclass(frozen=True)
class Variant:
    infusion: float = 0.2
    weighting: bool = True
    domain_specific: bool = True
    weighted_loss: bool = False
    upsampling: bool = False


TAD, PLAIN = Variant(), Variant(0, False, False)
ABLATIONS = {
    "no Tad": PLAIN,
    "+ lexicon": replace(PLAIN, infusion=0.2),
    "+ weighting": replace(PLAIN, weighting=True),
    "+ domain-specific": replace(PLAIN, domain_specific=True),
    "Tad": TAD,
    "Tad − lexicon (λ = 0)": replace(TAD, infusion=0),
    "Tad − weighting": replace(TAD, weighting=False),
    "Tad − domain-specific": replace(TAD, domain_specific=False),
    "Tad, weighted loss": replace(TAD, weighted_loss=True),
    "Tad, upsampling": replace(TAD, upsampling=True),
    **{f"Tad, λ = {infusion}": replace(TAD, infusion=infusion) for infusion in (0.4, 0.6, 1.0)},
}


def curated(data: Path) -> list[Example]:
    """Posts with exactly one target group and a majority label, which is then their only vote."""
    domains = {group: domain for domain, groups in DOMAINS.items() for group in groups.split()}
    examples = [
        hatexplain_example(post, domains[min(targets)])
        for post in hatexplain_posts(data).values()
        if len(targets := hatexplain_targets(post)) == 1 and min(targets) in domains
    ]
    return [replace(each, votes=(each.label,)) for each in examples if each.votes.count(each.label) > 1]


def divided(
    examples: list[Example], domain: str, share: float, seed: int
) -> tuple[list[Example], list[Example]]:
    own = [each for each in examples if each.domain == domain]
    random.Random(seed).shuffle(own)
    return own[: round(share * len(own))], own[round(share * len(own)) :]


def tfidf_scores(examples: list[Example], trained_on: str) -> list[str]:
    """§4: one domain's logistic regression, on every domain's held-out fifth."""
    learned = divided(examples, trained_on, 0.8, 0)[0]
    model = make_pipeline(TfidfVectorizer(ngram_range=(1, 3), max_features=15_000), LogisticRegression())
    model.fit([each.text for each in learned], [each.label for each in learned])
    tests = [divided(examples, domain, 0.8, 0)[1] for domain in DOMAINS]
    return [
        f"{macro_f1([e.label for e in test], model.predict([e.text for e in test])):.3f}" for test in tests
    ]


def marked_with_hurtlex(data: Path, examples: list[Example]) -> dict[str, Passage]:
    """The paper restores nothing, and counts every word of HurtLex."""
    stages = Stages(PipelineSettings(profile="fast", lexicon=[str(data / "measure/hurtlex/hurtlex_EN.tsv")]))
    return {
        each.text: passage_of(
            each.text, [replace(span, severity=1) for span in each.spans if span.cloak == OPEN]
        )
        for each in stages.unveil([Comment("", example.text) for example in examples])
    }


@dataclass
class Experiment:
    examples: list[Example]
    passages: dict[str, Passage]
    embedding: FrozenEmbedding
    work: Path

    def _run(self, domain: str, variant: Variant, seed: int, in_domain: bool) -> float:
        own, test = divided(self.examples, domain, 0.8 if in_domain else 0.2, seed)
        sources = [domain] if in_domain else [other for other in DOMAINS if other != domain]
        learned = own if in_domain else [each for each in self.examples if each.domain != domain] + own
        dataset = Dataset.of(learned, [self.passages[each.text] for each in learned], sources)

        specific = variant.domain_specific
        architecture = Architecture(
            width=WIDTH, marks=False, lstm=specific, descriptors=specific, ensemble=specific
        )
        schedule = Schedule(
            seed=seed, **{k: v for k, v in vars(variant).items() if k in Schedule.model_fields}
        )
        torch.manual_seed(seed)
        self.embedding.projection.reset_parameters()
        network = Tad(self.embedding, len(sources), architecture, Heads(softmax=True)).to(
            self.embedding.probe.device
        )
        Fit(network, dataset, schedule, [self.passages[each.text] for each in own]).run(
            f"{domain}, seed {seed}"
        )
        predicted, _ = network.predict([self.embedding.row(self.passages[each.text]) for each in test])
        return macro_f1(
            [LABELS.index(each.label) for each in test],
            log_probs_of(torch.from_numpy(predicted)).argmax(1).tolist(),
        )

    def score(self, domain: str, variant: Variant, seed: int, in_domain: bool = False) -> float:
        path = self.work / f"score-{fingerprint(domain, variant, seed, in_domain)}.json"
        if not path.exists():
            path.write_text(json.dumps(self._run(domain, variant, seed, in_domain)))
        return json.loads(path.read_text())

    def over_seeds(self, variant: Variant, in_domain: bool = False) -> list[str]:
        scores = [[self.score(domain, variant, seed, in_domain) for seed in SEEDS] for domain in DOMAINS]
        scores.append([mean(each) for each in zip(*scores, strict=True)])
        return [f"{mean(each):.3f} ± {stdev(each):.3f}" for each in scores]

    def one_seed(self, variant: Variant) -> list[str]:
        scores = [self.score(domain, variant, SEEDS[0]) for domain in DOMAINS]
        return [f"{score:.3f}" for score in [*scores, mean(scores)]]


def main(
    data: Annotated[Path, typer.Option()], work: Annotated[Path, typer.Option()], device: str = "auto"
) -> None:
    examples = curated(data)
    counts = Counter(each.domain for each in examples)
    baselines = [["posts", *(f"{counts[domain]:,}" for domain in DOMAINS), ""]] + [
        [f"TF-IDF trained on {domain}", *tfidf_scores(examples, domain), ""] for domain in DOMAINS
    ]
    work.mkdir(parents=True, exist_ok=True)
    embedding = encoder_embedding(ENCODER, WIDTH).to(pick_device(device))
    experiment = Experiment(examples, marked_with_hurtlex(data, examples), embedding, work)
    with remembering(embedding, list(experiment.passages.values()), work):
        main_table = [
            ["BERT in-domain", *experiment.over_seeds(PLAIN, in_domain=True)],
            ["BERT out-of-domain, no Tad", *experiment.over_seeds(PLAIN)],
            ["BERT out-of-domain, Tad", *experiment.over_seeds(TAD)],
        ]
        publish("tad", ["", *DOMAINS, "mean"], baselines + main_table)
        ablations = [[name, *experiment.one_seed(variant)] for name, variant in ABLATIONS.items()]
        publish("tad-ablations", ["out-of-domain", *DOMAINS, "mean"], ablations)


if __name__ == "__main__":
    typer.run(main)
