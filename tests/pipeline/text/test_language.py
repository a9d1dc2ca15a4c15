import pytest

from pipeline.text.language import foreign_letters, language_of


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("这个App很卡，iPhone16也一样", "zh"),
        ("你是sb", "zh"),
        ("I really love 北京 in the spring", "en"),
        ("you 𝐢𝐝𝐢𝐨𝐭", "en"),
        ("วันนี้อากาศดีมาก", "other"),
        ("今日はいい天気ですね", "other"),
        ("привет, как дела", "other"),
        ("", "other"),
        ("12345 😀", "other"),
    ],
)
def test_the_language_is_that_of_most_of_the_text(text, language):
    assert language_of(text) == language


@pytest.mark.parametrize(
    "text",
    [
        "(ノಠ益ಠ)ノ",
        "(๑•̀ㅂ•́)و✧",
        "ヽ(´▽`)/",
        "(づ｡◕‿‿◕｡)づ",
        "ฅ'ω'ฅ",
        "Σ(っ°Д°;)っ",
        "我の最爱",
        "ㅠㅠㅠ",
        "αβ",
    ],
)
def test_kaomoji_and_stray_letters_are_no_foreign_language(text):
    assert foreign_letters(text) == 0


@pytest.mark.parametrize("word", ["ไอ้โง่", "дурак", "병신", "غبي", "バカやろう"])
def test_one_foreign_word_is_noticed_however_it_is_padded(word):
    assert foreign_letters("今天天气很好。" * 50 + word) > 0


@pytest.mark.parametrize(
    "text",
    [
        "Désolé pour le retard",
        "Das Buch ist dick",
        "muchas gracias por el video",
        "non ho capito niente",
        "terima kasih banyak",
        "cảm ơn bạn rất nhiều",
        "dziękuję bardzo za pomoc",
    ],
)
def test_other_languages_in_latin_script_are_not_english(text):
    assert language_of(text) == "other"


@pytest.mark.parametrize(
    "text",
    [
        "die die die",
        "lol ok",
        "Los Angeles traffic",
        "he made me a long bang",
        "ha ha ha",
        "men die",
        "u r dum",
    ],
)
def test_short_english_is_english(text):
    assert language_of(text) == "en"


@pytest.mark.parametrize("text", ["ni shi sha bi", "jīntiān tiānqì hěn hǎo", "wo bu zhi dao tmd"])
def test_pinyin_is_chinese(text):
    assert language_of(text) == "zh"


@pytest.mark.parametrize("text", ["设 αβγ = 1", "Δθ/λμν", "ヾ(≧▽≦*)o", "the vowel /ə/ in about"])
def test_formulas_and_symbols_are_no_foreign_language(text):
    assert foreign_letters(text) == 0


@pytest.mark.parametrize("text", ["ʇoıpı uɐ ǝɹɐ noʎ", "είσαι ηλίθιος", "ᚠսᏟжᚳ"])
def test_letters_that_make_no_word_we_know_are_noticed(text):
    assert foreign_letters(text) > 0
