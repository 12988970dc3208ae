<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>local.earmark.Earmark</id>
  <name>Earmark</name>
  <summary>Tag your music by how it sounds</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-or-later</project_license>
  <description>
    <p>
      Earmark listens to your music and suggests genre, mood and instrument tags. You review them, it writes the
      ones you accept into the files, and it exports playlists.
    </p>
    <p>It works offline. No file changes until you say so, and every write can be undone.</p>
  </description>
  <launchable type="desktop-id">earmark.desktop</launchable>
  <provides>
    <binary>earmark</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
