import pytest
import torch

from tagger_core.tag import Category, Tag
from tagger_core.training.built_in import teachers
from tagger_core.training.built_in.crops import crop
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
