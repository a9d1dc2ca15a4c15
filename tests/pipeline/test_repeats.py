from pipeline.repeats import RepeatCache


def asker(slots):
    cache, computed = RepeatCache(slots), []

    def ask(*texts, version=1):
        computed.clear()
        answers = cache.answer(
            texts, lambda text: (text, version), lambda new: computed.extend(new) or list(map(len, new))
        )
        assert answers == list(map(len, texts))
        return list(computed)

    return ask


def test_a_repeat_is_computed_once_for_each_version():
    ask = asker(10)
    assert ask("a", "bb", "a") == ["a", "bb"]
    assert ask("bb", "ccc") == ["ccc"]
    assert ask("bb", version=2) == ["bb"]


def test_old_and_long_texts_make_room():
    ask = asker(3)
    ask("a", "b", "c")
    ask("x" * 150)
    assert ask("a", "b", "c") == ["a", "b"]


def test_no_slots_means_no_memory():
    ask = asker(0)
    assert ask("a") == ask("a") == ["a"]
