import numpy as np
import pytest
from helpers.graphs import alternate, embedding_model, hum, segmentation_model
from hypothesis import given
from hypothesis import strategies as st

from twowire.diarization.directions import count_speakers, leanings, separation
from twowire.diarization.neural import NeuralDiarizer
from twowire.diarization.pieces import LONGEST, SHORTEST, cut_pieces, spread
from twowire.diarization.windows import CLASSES, Segmenter, Window, _nearest_outputs
from twowire.features.embedder import Embedder, unit
from twowire.features.graph import Graph
from twowire.features.sound import Sound
from twowire.turns import Turn


@pytest.fixture(scope="module")
def diarizer():
    return NeuralDiarizer(Segmenter(Graph(segmentation_model())), Embedder(Graph(embedding_model())))


def assert_same_turns(found, truth):
    names = {speaker: str(n) for n, speaker in enumerate(dict.fromkeys(turn.speaker for turn in truth), 1)}
    assert [turn.speaker for turn in found] == [names[turn.speaker] for turn in truth]
    np.testing.assert_allclose([turn[:2] for turn in found], [turn[:2] for turn in truth], atol=0.06)


@pytest.mark.parametrize("speakers", [["low"], ["high", "low"], ["middle", "low", "high"]])
@pytest.mark.parametrize("rate", [8000, 16000])
def test_speakers_are_counted_and_their_turns_found(diarizer, speakers, rate):
    truth = alternate(speakers, 9)
    assert_same_turns(diarizer.diarize(Sound(hum(truth, 28, rate), rate)), truth)


def test_overlap_is_given_to_both(diarizer):
    truth = [Turn(1, 6, "low"), Turn(4.5, 11, "high"), Turn(8, 9, "low"), Turn(12, 15, "low")]
    assert_same_turns(diarizer.diarize(Sound(hum(truth, 16), 16000)), truth)


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_given_count_is_kept(diarizer, count):
    found = diarizer.diarize(Sound(hum(alternate(["low", "middle", "high"], 6), 19), 16000), count)
    assert {turn.speaker for turn in found} == {str(n + 1) for n in range(count)}


def test_nothing_outside_the_regions_is_heard(diarizer):
    truth = alternate(["low", "middle", "high"], 9)
    kept = [turn for turn in truth if turn.speaker != "middle"]
    regions = np.array([[start - 0.3, end + 0.3] for start, end, _ in kept])
    assert_same_turns(diarizer.diarize(Sound(hum(truth, 28), 16000), None, regions), kept)


def test_long_silence_costs_nothing_and_moves_no_turn(diarizer, monkeypatch):
    truth, runs = [Turn(40, 43, "low"), Turn(100, 103, "high")], []
    posteriors = diarizer.segmenter.posteriors
    monkeypatch.setattr(diarizer.segmenter, "posteriors", lambda batch: runs.extend(batch) or posteriors(batch))
    assert_same_turns(diarizer.diarize(Sound(hum(truth, 120), 16000)), truth)
    assert len(runs) == 1


@pytest.mark.parametrize("samples", [np.zeros(0), np.zeros(90), np.zeros(48000), hum([], 3)], ids=len)
def test_no_speech_gives_no_turns(diarizer, samples):
    assert diarizer.diarize(Sound(samples, 16000)) == []


def test_a_word_too_short_to_embed_still_has_a_turn(diarizer):
    truth = [Turn(0.5, 0.75, "low")]
    assert_same_turns(diarizer.diarize(Sound(hum(truth, 1.2), 16000), 2), truth)


def windows_of(active, rng):
    """Perfect windows over who speaks (T, 3), each with its speakers in an order of its own."""
    spans = [slice(start, start + 1000) for start in range(0, len(active) - 999, 500)]
    return [Window(s, (active[s][:, None, rng.permutation(3)] == CLASSES).all(axis=2).astype("f")) for s in spans]


@given(st.integers(0, 2**32))
def test_pieces_are_pure_and_their_speakers_restore_the_turns(seed):
    rng = np.random.default_rng(seed)
    classes = np.repeat(rng.choice([0, 1, 2, 4], 40, p=[0.2, 0.35, 0.35, 0.1]), rng.integers(75, 500, 40))[:3000]
    active = CLASSES[classes].astype(bool)
    windows = windows_of(active, rng)
    pieces = cut_pieces(windows, rng.normal(size=3000))
    assert all(SHORTEST <= b - a <= LONGEST and set(classes[a:b]) in ({1}, {2}) for a, b in pieces)
    assert np.all(pieces[1:, 0] >= pieces[:-1, 1])
    found, _ = spread(windows, pieces, np.eye(2)[classes[pieces[:, 0]] - 1])
    assert np.array_equal(found[:-SHORTEST], active[:-SHORTEST, :2])


@pytest.mark.parametrize(("clarity", "speaker"), [(1.0, 1), (0.1, 0)])
def test_only_a_clear_piece_overrules_the_windows(clarity, speaker):
    windows = windows_of(CLASSES[np.ones(1000, int)], np.random.default_rng(0))
    found, _ = spread(windows, np.array([[0, 400], [400, 600], [600, 1000]]), np.array([[1, 0], [0, clarity], [1, 0]]))
    assert found[[0, 500, 999]].argmax(axis=1).tolist() == [0, speaker, 0]


def sampled(distance, sizes, noise, seed=0):
    """Unit vectors around centres that all lie at one cosine distance from each other."""
    rng, labels = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    centres = np.sqrt(distance) * np.eye(192)[1 + labels] + np.sqrt(1 - distance) * np.eye(192)[0]
    vectors = unit(centres + noise * rng.normal(size=centres.shape) / np.sqrt(192))
    return vectors, rng.uniform(1, 3, len(labels)), labels


@pytest.mark.parametrize("noise", [0.2, 0.7])
@pytest.mark.parametrize("distance", [0.0, 0.3, 0.8])
def test_separation_is_the_distance_of_the_true_centres_whatever_the_noise(distance, noise):
    assert separation(*sampled(distance, [30, 10], noise)) == pytest.approx(distance, abs=0.03)


@pytest.mark.parametrize(
    ("distance", "sizes", "usual", "count"),
    [
        (0.1, [20, 20], 2, 1),
        (0.25, [20, 20], 2, 2),
        (0.25, [20, 20], 1, 1),
        (0.4, [20, 20], 1, 2),
        (0.4, [20, 9, 14, 6], 2, 4),
        (0.4, [20, 20, 1], 2, 2),
    ],
)
def test_the_count_leans_to_the_usual_one(distance, sizes, usual, count):
    vectors, seconds, truth = sampled(distance, sizes, 0.5)
    labels = count_speakers(vectors, seconds, 0.4, usual)
    assert labels.max() + 1 == count
    assert count < len(sizes) or len(set(zip(labels, truth, strict=True))) == count


def test_a_vector_between_two_speakers_leans_little():
    vectors, seconds, labels = sampled(0.5, [20, 20], 0.3)
    vectors[0] = unit(1.05 * vectors[1:20].mean(axis=0) + vectors[20:].mean(axis=0))
    found = leanings(vectors, seconds, labels)
    assert found[0, 0] < 0.2 and not found[:20, 1].any()
    np.testing.assert_allclose(found[1:].sum(axis=1), 1, atol=0.3)


def test_each_frame_takes_the_output_whose_samples_are_centred_nearest_to_it():
    centres = (270 * np.arange(589) + 991 / 2) / 160  # in frames
    expected = np.abs(centres - (np.arange(1000)[:, None] + 0.5)).argmin(axis=1)
    assert np.array_equal(_nearest_outputs(589), expected)


def test_a_long_call_is_heard_less_closely_and_gives_the_same_turns(diarizer):
    truth, sound = (
        alternate(["low", "high"], 20, seconds=7),
        Sound(hum(alternate(["low", "high"], 20, seconds=7), 151), 16000),
    )
    assert_same_turns(diarizer.diarize(sound), truth)
    assert sum(len(each.frames) for each in sound.embedded) < 0.7 * 14000
