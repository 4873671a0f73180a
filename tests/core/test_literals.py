from reviewlint.core.literals import words_in


def test_words_are_found_overlapping_across_pieces_and_beside_a_surrogate():
    words = ("shell=", "hell", "größe", "absent", "hell")
    for padding in range(65_530, 65_540):
        assert words_in("x" * padding + "shell=\ud800größe", words) == {"shell=", "hell", "größe"}
    assert words_in("text", ()) == words_in("", words) == set()
