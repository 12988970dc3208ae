import multiprocessing

import mutagen
from PySide6.QtCore import Qt


def test_a_drop_anywhere_adds_tracks_with_their_own_tags(music, open_window, fill):
    fill(music / "blue/1.flac")
    person = open_window()
    person.keep_from_analysing()
    views = person.views
    for on in (views.search, views.sidebar, views.table, views.pane.add_tag, views.sound.plots):
        event = person.drop(music / "loud/3.flac", on=on)
        assert (event.isAccepted(), event.dropAction()) == (True, Qt.DropAction.CopyAction)
        person.rest()
        assert person.notice in ("Found 1 new track.", "Nothing has changed.")
        views.notice.hide()
    assert person.column("Genre") == ["Jazz (suggested)", "Pop (in the file)"]


def test_the_menu_adds_a_folder_and_says_what_was_skipped_or_broken(music, open_window):
    (music / "clip.mkv").write_text("a video")
    (music / "blue/._1.flac").write_text("a resource fork")
    (music / "broken.flac").write_bytes(b"fLaC and no more")
    person = open_window()
    person.keep_from_analysing()
    person.press("Ctrl+O")
    person.name_file(music)
    assert person.notice.startswith("Found 5 new tracks. 1 couldn't be read. Skipped: ")
    assert "video (1)" in person.notice
    assert "._ file (1)" in person.notice
    person.click(person.views.notice.button)
    [(name, cause, _)] = person.dialog.table.rows
    person.answer("Close")
    person.click_entry("Failed")
    assert (name, person.pane.problem.text()) == ("broken.flac", f"Failed: {cause}")


def test_a_folder_is_excluded_and_taken_back_with_nothing_lost(person, music):
    person.press("A")
    person.choose(person.menus.exclude)
    person.name_file(music / "blue")
    assert person.count("Missing") == 2
    person.entry_menu("blue (excluded)", "Scan and Write")
    assert person.count("Missing") == 0
    assert person.column("Genre")[0] == "Jazz (accepted)"


def test_a_folder_marked_never_write_is_not_written(person, music):
    person.entry_menu("music", "Never Write Here")
    person.press("A", "Ctrl+S")
    assert person.dialog.heading.text() == "No file will change"
    assert "1 file in folders that are never written" in person.dialog.notes.text()
    assert "genre" not in mutagen.File(music / "blue/1.flac")


def test_forgetting_asks_first_and_deletes_no_file(person, music):
    person.choose(person.menus.forget)
    person.answer("Cancel")
    assert person.count("All tracks") == 4
    person.choose(person.menus.forget)
    person.answer("Forget")
    assert person.column("Title") == ["Bravo", "Charlie", "loud/4.flac"]
    person.entry_menu("music", "Forget This Folder…")
    person.answer("Forget")
    assert person.views.welcome.isVisible()
    assert len(list(music.rglob("*.flac"))) == 4


def test_an_unplugged_folder_is_missing_until_it_is_back(person, music):
    away = music.rename(music.with_name("away"))
    person.press("F5")
    assert person.count("Missing") == 4
    assert person.pane.problem.text().startswith("Missing")
    away.rename(music)
    person.press("F5")
    assert (person.count("Missing"), person.count("To review")) == (0, 4)


def test_a_scan_that_closing_cut_short_is_finished_at_the_next_start(music, songs, open_window, library):
    for number in range(300):
        (music / f"{number}.flac").write_bytes(songs["loud/4.flac"][:20_000])
    person = open_window()
    person.drop(music)
    person.close()
    assert library.counts().tracks < 304
    person = open_window(wait=False)
    person.keep_from_analysing()
    person.rest()
    assert person.count("All tracks") == 304


def test_scanning_goes_on_after_the_system_has_ended_its_process(person, music):
    for process in multiprocessing.active_children():
        process.kill()
        process.join()
    (music / "loud/4.flac").unlink()
    person.press("F5")
    assert person.count("Missing") == 1
