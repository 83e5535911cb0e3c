from citebench._support.spared import counting_spared_time, note_spared


def test_only_the_first_use_of_an_item_within_it_counts():
    note_spared("before", 9)
    with counting_spared_time() as spared:
        note_spared("made here", 0)
        note_spared("made here", 5)
        note_spared("cached", 2)
        note_spared("cached", 2)
    note_spared("after", 9)
    assert spared == {"made here": 0, "cached": 2}
