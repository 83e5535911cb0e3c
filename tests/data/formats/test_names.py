from citebench.data.formats.names import author_keys


def test_spellings_of_a_name_meet():
    byline = r"J.M.M\"uller, Jos\'e M. M{\"u}ller, Jr. & José Müller (Lab (A), B)"
    assert author_keys(byline) == ["j muller"] * 3
