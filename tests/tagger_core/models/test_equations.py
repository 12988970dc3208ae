"""The papers' equations, on small untrained networks."""

import pytest
import torch
from torchaudio.transforms import MelSpectrogram

from tagger_core.models.baselines import affine_decoder, unchained_gru
from tagger_core.models.bst import HierarchicalSelfAttention, SelectiveKernelAttention
from tagger_core.models.bst_classifier import Backbone, BroadcastSwinClassifier
from tagger_core.models.chain import GroupChain
from tagger_core.models.mel import MelPower, compress
from tagger_core.models.network import average_clips
from tagger_core.models.spec import FrontEnd


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize(
    ("group", "reached"), [(0, [True, False, False]), (1, [True, True, False]), (2, [True] * 3)]
)
def test_a_groups_loss_reaches_its_own_head_the_earlier_ones_and_the_first_state(group, reached):
    chain = GroupChain(8, [3, 4, 2], 16)
    chain(torch.randn(5, 8)).split([3, 4, 2], dim=1)[group].sum().backward()
    assert [bool(affine.weight.grad.any()) for affine in chain.affines] == reached
    assert chain.first_state.grad.any()


def test_the_gru_is_given_the_embedding_and_the_earlier_probabilities_with_zeros_after():
    chain, embedding, inputs = GroupChain(8, [3, 4, 2], 16), torch.randn(5, 8), []
    chain.gru.register_forward_pre_hook(lambda _, arguments: inputs.append(arguments[0]))
    probabilities = chain(embedding).sigmoid()
    for given, known in zip(inputs, (0, 3, 7), strict=True):
        torch.testing.assert_close(
            given, torch.cat([embedding, probabilities[:, :known], torch.zeros(5, 9 - known)], 1)
        )


def test_in_the_baselines_no_tag_is_given_another():
    affine, gru = affine_decoder(8, 9), unchained_gru(8, 9, 16)
    for decoder, head in ((affine, affine[1]), (gru, gru.affines[0])):
        decoder(torch.randn(5, 8))[:, -1].sum().backward()
        assert head.weight.grad.any(dim=1).tolist() == [False] * 8 + [True]


@pytest.mark.parametrize("hierarchical", [False, True])
@pytest.mark.parametrize("selective", [False, True])
def test_an_ablation_uses_the_attentions_that_it_names_and_no_other(hierarchical, selective):
    backbone = Backbone(16, 2, 32, (1, 1), pretrained=False)
    model = BroadcastSwinClassifier(backbone, 3, hierarchical=hierarchical, selective=selective)
    model(torch.randn(2, 1, 16, 16)).sum().backward()
    used = {name.split(".")[0] for name, p in model.named_parameters() if p.grad.any()}
    assert used == {"swin", *["hierarchical"] * hierarchical, *["selective"] * selective}


def test_the_first_stage_changes_the_weights_of_the_last():
    attention = HierarchicalSelfAttention([32, 64, 128, 256])
    stages = [torch.randn(2, 16 >> n, 16 >> n, 32 << n) for n in range(4)]
    weights = attention.weights(stages)
    assert not torch.allclose(attention.weights([stages[0] + 1, *stages[1:]]), weights)
    torch.testing.assert_close(attention(stages), stages[3] * weights[:, None, None])


def test_each_channels_branch_weights_sum_to_one():
    attention = SelectiveKernelAttention(64, (1, 3, 5))
    weights = attention.fuse(attention.split(torch.randn(2, 3, 6, 64)))
    assert weights.shape == (2, 3, 64)
    torch.testing.assert_close(weights.sum(dim=1), torch.ones(2, 64))


def test_loudness_does_not_change_the_picture():
    power = torch.rand(2, 96, 384)
    torch.testing.assert_close(compress(power / 1000), compress(power))


def test_clips_of_music_are_averaged_and_others_are_left_out():
    scores = torch.tensor([[[0.2, 1.0]] * 3 + [[0.6, 1.0]] * 3 + [[1.0, 0.0]] * 2])
    assert average_clips(scores, scores)[0][0].tolist() == pytest.approx([0.4, 1.0], abs=0.001)


def test_a_jingle_at_each_end_does_not_make_a_talk_music():
    scores = torch.tensor([[[1.0]] + [[0.0]] * 6 + [[1.0]]])
    assert average_clips(scores, scores)[0].item() == 0


def test_the_mels_are_those_of_torchaudio():
    samples = torch.randn(2, 4096)
    usual = MelSpectrogram(
        16000, 512, hop_length=256, f_max=7200, n_mels=96, center=False, norm="slaney", mel_scale="slaney"
    )
    torch.testing.assert_close(MelPower(FrontEnd())(samples), usual(samples))
