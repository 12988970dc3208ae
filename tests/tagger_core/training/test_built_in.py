import shutil

import pytest
import torch

from synth import write_audio
from tagger_core.tag import Category, Tag
from tagger_core.training.built_in import captions, teachers
from tagger_core.training.built_in.codec import opus_pair
from tagger_core.training.built_in.corpus import LabelledClip
from tagger_core.training.built_in.crops import Crops, crop, crop_pairs
from tagger_core.training.built_in.distil import Student, guess_first, losses
from tagger_core.training.built_in.excerpts import FRAMES, Recording
from tagger_core.training.built_in.labeller import Labeller
from tagger_core.training.built_in.labels import MOOD_CHOICE_TAGS, mood_candidates
from tagger_core.training.built_in.vocabulary import MAIN_GENRES, MOOD_CHOICES, SOURCES


def test_each_half_of_a_crop_gets_the_verdict_on_the_patches_that_it_covers():
    torch.manual_seed(0)
    patches = torch.arange(teachers.PATCHES).float()
    log_mels = torch.full((40, 96, FRAMES), -20.0)
    heard = torch.arange(FRAMES) // teachers.PATCH_FRAMES
    log_mels[:, 5 * heard, torch.arange(FRAMES)] = 0  # a tone that steps up with each patch
    crops = crop(log_mels, patches[None, :, None].expand(40, -1, 1), torch.ones(40), vary=True)
    tones = crops.pictures[:, 0].argmax(dim=1).unflatten(1, (2, -1)) / 5
    torch.testing.assert_close(crops.targets[:, :, 0], tones.mean(dim=2))


def test_a_louder_excerpt_gives_the_same_picture_and_a_higher_level():
    log_mels, targets = torch.randn(1, 96, FRAMES), torch.zeros(1, teachers.PATCHES, 1)
    quiet, loud = (crop(log_mels + gain, targets, torch.ones(1), vary=False) for gain in (0, 2.302585))
    torch.testing.assert_close(loud.pictures, quiet.pictures, atol=1e-4, rtol=0)
    assert loud.levels - quiet.levels == pytest.approx(1, abs=1e-4)


def test_one_label_for_pop_rock_and_metal_teaches_that_one_of_them_is_there():
    torch.manual_seed(0)
    vague = torch.arange(200) < 100
    heard = torch.randn(200, teachers.WIDTH) + vague[:, None] * torch.randn(teachers.WIDTH)
    names = ("Pop", "Rock", "Metal")
    columns = [list(SOURCES).index(Tag(Category.GENRE, name)) for name in names]
    tags, candidates = torch.zeros(200, len(SOURCES)), torch.zeros(200, len(MAIN_GENRES))
    tags[:100, columns] = torch.nan
    candidates[:100, [MAIN_GENRES.index(name) for name in names]] = 1
    moods = [torch.zeros(200, len(names)) for names in MOOD_CHOICES.values()]
    likeliest = Labeller(heard, tags, candidates, moods)(heard)[0][:, columns].amax(dim=1)
    assert likeliest[~vague].mean() < 0.1 and likeliest[vague].mean() > 0.7


def test_music_that_has_none_of_a_choices_moods_isnt_given_one():
    torch.manual_seed(0)
    has_none = torch.arange(300) < 100
    heard = torch.randn(300, teachers.WIDTH) + has_none[:, None] * torch.randn(teachers.WIDTH)
    moods = [torch.eye(4)[torch.arange(300) % 4] * ~has_none[:, None], torch.zeros(300, 5)]
    tags = torch.zeros(300, len(SOURCES))
    tags[:, MOOD_CHOICE_TAGS[0]] = moods[0]
    scores = Labeller(heard, tags, torch.zeros(300, len(MAIN_GENRES)), moods)(heard)[0]
    assert scores[has_none][:, MOOD_CHOICE_TAGS[0]].mean() < 0.05


def test_a_mood_can_lie_between_two_others():
    torch.manual_seed(0)
    place = torch.linspace(-3, 3, 300)
    heard = place[:, None] * torch.randn(teachers.WIDTH) + 0.1 * torch.randn(300, teachers.WIDTH)
    chosen = torch.bucketize(place, torch.tensor([-1, 1]))
    moods = [torch.eye(4)[chosen], torch.zeros(300, 5)]
    tags = torch.full((300, len(SOURCES)), torch.nan)
    tags[:, MOOD_CHOICE_TAGS[0]] = moods[0]
    scores = Labeller(heard, tags, torch.zeros(300, len(MAIN_GENRES)), moods)(heard)[0]
    middle = scores[:, MOOD_CHOICE_TAGS[0][1]]
    assert middle[place.abs() < 0.3].mean() > 1.5 * max(middle[:50].mean(), middle[-50:].mean())


def test_a_mood_is_chosen_only_by_its_own_data_set_or_ruled_out_for_a_song(tmp_path):
    clips = [LabelledClip(tmp_path, dataset, "train", "", frozenset()) for dataset in ("4q", "emotify")]
    recordings = [Recording("clip", "train", "", clip) for clip in clips] + [
        Recording("song", "train", "")
    ] * 2
    tags = torch.full((4, len(SOURCES)), torch.nan)
    tags[:2, MOOD_CHOICE_TAGS[0]] = torch.tensor([0.0, 0, 1, 0])
    tags[2, MOOD_CHOICE_TAGS[0][3]] = 0
    quadrants, clusters = mood_candidates(recordings, tags)
    assert quadrants.tolist() == [[0, 0, 1, 0], [0, 0, 0, 0], [1, 1, 1, 0], [0, 0, 0, 0]]
    assert not clusters.any()


@pytest.mark.parametrize(
    ("caption", "labels"),
    [
        ("A female singer over piano.", {"instrument:Female Vocals", "instrument:Piano"}),
        ("Reggaeton with a metallic bass guitar and a single trap beat.", set()),
        ("['no drums', 'folk'] A male voice, without piano.", {"genre:Folk", "instrument:Male Vocals"}),
        ("An electric rhythm guitar.", {"instrument:Electric Guitar", "instrument:Guitar"}),
    ],
)
def test_a_caption_gives_the_tags_that_it_names_as_present(caption, labels):
    assert captions.labels_in(caption) == labels


def test_a_caption_judges_only_the_categories_that_it_speaks_of(tmp_path):
    table = tmp_path / "captions.csv"
    table.write_text("ytid,aspect_list,caption\nabc,\"['flute']\",It is slow.\n")
    [clip] = captions.read_captions(table, [tmp_path / "abc.wav", tmp_path / "other.wav"]).values()
    verdicts = {tag.name: source.verdict(tag.category, clip) for tag, source in SOURCES.items()}
    assert [verdicts[name] for name in ("Flute", "Piano", "Cello", "Jazz")] == [True, False, None, None]


def test_every_caption_label_is_a_tag_that_learns_from_people():
    human = {f"{tag.category}:{tag.name}" for tag, source in SOURCES.items() if not source.share}
    assert set(captions.WORDS) <= human


def test_the_first_guess_explains_what_the_encoder_can_already_tell():
    torch.manual_seed(0)
    student = Student()
    student.encoder = torch.nn.Flatten()
    pictures, truth = torch.randn(4000, 1, 16, 32), torch.randn(512, teachers.WIDTH) / 512**0.5
    targets = (pictures.flatten(1) @ truth + 2)[:, None].expand(-1, 2, -1)
    guess_first(student, [Crops(pictures, targets, torch.zeros(4000), torch.ones(4000))])
    assert (student.imitate(pictures.flatten(1)) - targets[:, 0]).abs().mean() < 0.05


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="the recipe's Opus copies are made by ffmpeg")
def test_an_opus_copy_lines_up_with_the_same_moments_of_the_clean_song(tmp_path):
    pair = opus_pair(write_audio(tmp_path / "song.wav", 25, 1), 0.5, 48)
    clean, coded = crop_pairs(pair, vary=True)
    gap, *a_frame_apart = ((clean.roll(frames, -1) - coded).square().mean() for frames in (0, -1, 1))
    assert 0 < gap < min(a_frame_apart) / 2


def test_the_codec_loss_compares_each_picture_with_its_own_copy():
    def student(pictures, levels):
        brightness = pictures.mean(dim=(1, 2, 3))
        return brightness[:, None, None].expand(-1, 3, teachers.WIDTH), brightness

    def codec_loss(*pairs):
        crops = Crops(
            torch.zeros(3, 1, 1, 1), torch.zeros(3, 2, teachers.WIDTH), torch.zeros(3), torch.ones(3)
        )
        return losses(student, crops, torch.tensor(pairs).view(-1, 1, 1, 1), torch.device("cpu"))[1]

    assert codec_loss((1.0, 1.0), (2.0, 2.0)) == 0
    assert codec_loss((1.0, 2.0), (1.0, 2.0)) > 0
