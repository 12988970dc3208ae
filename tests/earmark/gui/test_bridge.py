from earmark.gui import bridge
from synth import write_audio
from tagger_core.library import Library, LibraryError


def test_changes_are_noticed_again_after_the_library_could_not_be_read(qtbot, tmp_path, monkeypatch):
    def unreadable(_):
        raise LibraryError("The share has dropped.")

    monkeypatch.setattr(bridge, "_RETRY_MS", 10)
    link = bridge.Bridge(Library(tmp_path / "library.db"))
    try:
        with qtbot.waitSignal(link.failed) as failure, monkeypatch.context() as outage:
            outage.setattr(Library, "version", unreadable)
            qtbot.waitUntil(lambda: failure.signal_triggered)
        assert failure.args == ["The share has dropped."]
        with qtbot.waitSignal(link.changed), Library(tmp_path / "library.db") as other:
            other.scan([write_audio(tmp_path / "music" / "a.flac", 1).parent])
    finally:
        link.close()
