"""The shipped classifiers' numbers that were chosen on measure/; docs/benchmarks.md names the rows.

Training fits a blend on held-out rows, but those are easier than real traffic, and milder.
"""

from pipeline.classifying.blend import Blend

EN_ENCODER_SHARE = 0.7  # the encoder does best on text unlike the training sets
ZH_ENCODER_SHARE = 0.5
ZH_SCALE = 0.8
ZH_SHIFT = 0.55
ZH_HATE_SHIFT = 1.8
ZH_SURE = 0.83  # the compact members' confidence past which the encoder is not asked


def _blends(
    encoder_share: float, scale: float = 1, shift: float = 0, hate_shift: float = 0
) -> tuple[Blend, Blend]:
    """Without the encoder and with it. The two compact members always count alike."""

    def blend(*shares: float) -> Blend:
        toxic = (round(scale * share, 4) for share in shares)
        return Blend(toxic=(*toxic, shift), hate=(*shares, hate_shift))

    compact_share = round((1 - encoder_share) / 2, 4)
    return blend(0.5, 0.5), blend(compact_share, compact_share, encoder_share)


BLENDS = {
    "zh": _blends(ZH_ENCODER_SHARE, ZH_SCALE, ZH_SHIFT, ZH_HATE_SHIFT),
    "en": _blends(EN_ENCODER_SHARE),
}
