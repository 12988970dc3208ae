import shutil

import pytest
import torch

from synth import write_audio
from tagger_core.models.network import load_network
from tagger_core.tag import Category, Tag
from tagger_core.training.built_in import captions, teachers
from tagger_core.training.built_in.codec import opus_shifts
from tagger_core.training.built_in.crops import Crops, crop
from tagger_core.training.built_in.distil import Student, guess_first
from tagger_core.training.built_in.excerpts import FRAMES
from tagger_core.training.built_in.labeller import Labeller
from tagger_core.training.built_in.vocabulary import MAIN_GENRES, SOURCES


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
    likeliest = Labeller(heard, tags, candidates)(heard)[0][:, columns].amax(dim=1)
    assert likeliest[~vague].mean() < 0.1 and likeliest[vague].mean() > 0.7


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
def test_an_opus_copy_is_compared_with_the_same_moments_of_the_clean_song(tmp_path):
    shifts = opus_shifts(load_network(), [write_audio(tmp_path / "song.wav", 25, 1)])
    assert shifts.shape == (1, 3, 512)
    assert 0 < shifts.square().mean() < 0.1  # an embedding's own is 1
