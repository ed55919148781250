import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from gcnpipe.data.matrices import dense


def test_categories_ignore_case_and_spacing_and_unseen_values(encode, graph):
    prepared = encode(["São Tomé", "sa\u0303o  tomé ", "NA", None])
    assert prepared.encoders.names == ["x = NA", "x = São Tomé"]
    assert dense(prepared.features).tolist() == [[0, 1], [0, 1], [1, 0], [0, 0]]
    new = prepared.encoders.transform(graph({"x": ["Lima", "SÃO TOMÉ"]}))
    assert dense(new).tolist() == [[0, 0], [0, 1]]


def test_a_code_matches_when_a_later_file_reads_it_as_a_number(encode, graph):
    encoders = encode(["007", "100", "A1"]).encoders
    assert dense(encoders.transform(graph({"x": [7.0, 100.0]}))).tolist() == [[0, 1, 0], [1, 0, 0]]


def test_text_is_tf_idf(encode):
    texts = ["Red wine and red cars", "fast cars and more", "wine of the café", "the Café is red"]
    expected = TfidfVectorizer(min_df=2, sublinear_tf=True).fit_transform(texts).toarray()
    np.testing.assert_allclose(dense(encode(texts).features), expected, atol=1e-6)


def test_text_that_repeats_no_word_adds_nothing(encode):
    assert encode(["one two", "three"], "text").encoders.structure is not None


def test_words_are_found_in_any_script(encode):
    names = encode(["किताब पढ़ना", "किताब", "猫が好き abc猫", "猫が"], "text").encoders.names
    assert names == ["x: किताब", "x: が", "x: 猫", "x: 猫が"]
