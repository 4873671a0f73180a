from reviewlint.core.literals import words_in


def test_words_are_found_overlapping_in_short_and_long_texts_and_beside_a_surrogate():
    words = ("shell=", "hell", "größe", "absent", "hell", ".*")
    for padding in (0, 100_000):
        assert words_in("x" * padding + "shell=\ud800größe", words) == {"shell=", "hell", "größe"}
    assert words_in("text", ()) == words_in("", words) == set()
