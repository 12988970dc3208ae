import os
import shutil

import mutagen
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QLabel

from earmark.gui.bridge import Lane
from earmark.gui.tracks.model import as_ids, merged
from tagger_core.tag import Category, Tag

TITLES = ["Alpha", "Bravo", "Charlie", "loud/4.flac"]


def test_an_empty_library_invites_a_drop_and_promises_not_to_write(open_window):
    welcome = open_window().views.welcome
    text = " ".join(label.text() for label in welcome.findChildren(QLabel))
    assert welcome.isVisible()
    assert "Drop your music here" in text
    assert "Nothing is written to your files until you ask" in text


def test_the_table_names_untitled_tracks_and_each_tags_state(person):
    assert person.column("Title") == TITLES
    assert person.column("Genre")[2] == "Pop (in the file), Rock (suggested)"


def test_the_sidebar_counts_and_filters(person):
    labels = (
        "All tracks",
        "To review",
        "Genre disagrees",
        "Ready to write",
        "music",
        "Jazz",
        "Female Vocals",
    )
    assert [person.count(label) for label in labels] == [4, 4, 1, 0, 4, 2, 1]
    person.click_entry("Female Vocals")
    assert person.views.search.text() == 'instrument:"Female Vocals"'
    assert person.column("Title") == ["loud/4.flac"]
    person.click_entry("Genre disagrees")
    assert person.column("Title") == ["Charlie"]
    person.click_entry("All tracks")
    assert person.column("Title") == TITLES


def test_a_folder_opens_into_its_subfolders(person):
    person.click_entry("music")
    person.press("Right")
    person.click_entry("blue")
    assert person.column("Title") == ["Alpha", "Bravo"]


def test_a_click_on_a_heading_sorts_and_the_selection_follows(person):
    header = person.table.horizontalHeader()
    person.click(header.viewport(), QPoint(header.sectionViewportPosition(1) + 20, 8))
    assert person.column("Title") == ["Charlie", "Alpha", "Bravo", "loud/4.flac"]
    assert person.table.currentIndex().row() == 1
    assert person.pane.title.text() == "Alpha"


def test_typing_a_search_sets_off_no_shortcut(person, library):
    person.search("artist:amy OR alpha")
    assert person.column("Title") == ["Alpha", "Charlie"]
    assert library.ids("is:ready") == []
    assert person.table.hasFocus()


def test_a_search_is_completed(person):
    person.press("Ctrl+F")
    person.type("mood:happy instr")
    person.press("Tab")
    person.press("Down", "Down", "Return")
    assert person.views.search.text() == "mood:happy instrument:Piano"
    assert person.column("Title") == ["Bravo"]


def test_a_misspelt_tag_is_pointed_at_and_put_right_with_a_click(person):
    person.search("mood:calm genre:jaaz")
    mistake = person.views.search.mistake
    assert "genre:<b><u>jaaz</u></b>" in mistake.label.text()
    person.click(mistake.fix)
    assert person.views.search.text() == "mood:calm genre:Jazz"
    assert person.column("Title") == ["Alpha"]
    assert not mistake.isVisible()


def test_what_a_command_changes_meanwhile_shows_up(person, library):
    library.accept("alpha", [Tag(Category.MOOD, "Smoky")])
    person.until(lambda: person.entry("Smoky") and "Smoky" in person.tag_rows())
    person.rest()
    assert person.column("Mood")[0] == "Smoky (accepted), Calm (suggested)"


def test_a_selected_track_that_a_command_forgets_gives_way_to_the_next(person, library):
    person.click_row(1)
    library.forget("bravo")
    person.until(lambda: person.pane.title.text() == "Charlie")
    person.rest()
    assert person.column("Title") == ["Alpha", "Charlie", "loud/4.flac"]


def test_rows_that_stream_in_move_neither_the_selection_nor_the_view(music, fill, open_window):
    def copies(name):
        (music / name).mkdir()
        for number in range(40):
            shutil.copy(music / "loud/4.flac", music / name / f"{number:02}.flac")
        fill(music)

    copies("middle")
    person = open_window()
    person.table.scrollToBottom()
    person.click_row(38)
    chosen, height = person.table.selected_ids(), person.table.rowViewportPosition(38)
    copies("early")
    person.until(lambda: person.table.model().rowCount() == 84)
    person.rest()
    assert person.table.selected_ids() == chosen
    assert person.table.currentIndex().row() == 78
    assert person.table.rowViewportPosition(78) == height
    assert person.pane.title.text() == "34.flac"


def test_only_the_rows_in_sight_are_fetched(person, library):
    real = library.ids()
    person.table.show_ids(as_ids([*real[:2], *range(1000, 200_996), *real[2:]]), afresh=True)
    person.press("Ctrl+End")
    model = person.table.tracks
    assert model.rowCount() == 200_000
    assert model.track(199_998).title == "Charlie"
    assert model.track(0) is None


@given(
    st.permutations(range(1, 13)),
    st.permutations(range(1, 13)),
    st.integers(0, 12),
    st.integers(0, 12),
    st.sets(st.integers(1, 12)),
)
def test_merging_keeps_the_order_of_what_is_shown(shown, found, some, others, keep):
    shown, found = shown[:some], found[:others]
    result = merged(as_ids(shown), as_ids(found), as_ids(sorted(keep))).tolist()
    assert sorted(result) == sorted({*found, *(keep & set(shown))})
    assert [each for each in result if each in shown] == [each for each in shown if each in result]
    ordered = sorted(found)
    assert np.array_equal(merged(as_ids(ordered[::2]), as_ids(ordered), as_ids([])), ordered)


def test_markup_in_tags_stays_text(music, fill, open_window):
    markup = "<h1>R&amp;B <img src=x>"
    file = mutagen.File(music / "blue/1.flac")
    file.update(title=markup, genre=markup)
    file.save()
    fill(music)
    person = open_window()
    assert person.pane.title.text() == markup
    assert person.pane.title.textFormat() is Qt.TextFormat.PlainText
    tip = QTextDocument()
    tip.setHtml(person.table.model().index(0, 0).data(Qt.ItemDataRole.ToolTipRole))
    assert tip.toPlainText() == markup
    person.click_row(3)
    assert person.menus.accept_nth[0].text() == "R&&B"
    person.search('<b>x "')
    assert "&lt;b&gt;x" in person.views.search.mistake.label.text()


def test_a_name_that_is_not_utf8_can_be_dropped_and_shown(music, open_window, library):
    folder = music / os.fsdecode(b"caf\xe9")
    try:
        (music / "loud").rename(folder)
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    person = open_window()
    person.keep_from_analysing()
    person.drop(folder)
    person.rest()
    person.click_row(1)
    person.until(lambda: person.views.sound.plots.duration)
    person.press("Space")
    person.until(lambda: "can't" in person.notice)  # Qt can open no such name
    assert person.column("Title") == ["Charlie", r"caf\udce9/4.flac"]
    assert library.tracks()[1].path == folder / "4.flac"
    person.click_entry(r"caf\udce9")
    assert len(person.column("Title")) == 2


def test_the_sidebar_shows_more_entries_than_it_takes_at_a_time(music, fill, open_window, monkeypatch):
    monkeypatch.setattr("earmark.gui.sidebar._AT_A_TIME", 2)
    fill(music)
    person = open_window()
    person.until(lambda: person.entry("Piano"))
    assert (person.count("All tracks"), person.count("Jazz"), person.count("Piano")) == (4, 2, 2)


def test_the_rows_are_painted_again_only_for_a_change_among_them(person, library):
    tracks, repaints = person.views.table.tracks, []
    person.search("Alpha")
    [shown] = tracks.ids.tolist()
    tracks.dataChanged.connect(lambda: repaints.append(True))
    for track_id in (max(set(library.ids("")) - {shown}), shown):
        assert not repaints
        person.window.bridge.run(
            Lane.DECIDE, lambda opened, _, ids=(track_id,): opened.accept(ids, [Tag(Category.MOOD, "Rainy")])
        )
        person.rest()
    assert repaints and "Rainy" in person.column("Mood")[0]
