#!/bin/sh
# Puts this copy of Earmark in your applications menu and on your path. With --remove, takes it out again.
set -eu
here=$(dirname "$(readlink -f "$0")")
data=${XDG_DATA_HOME:-$HOME/.local/share}
command=$HOME/.local/bin/earmark
launcher=$data/applications/earmark.desktop
icon=$data/icons/hicolor/scalable/apps/earmark.svg
about=$data/metainfo/local.earmark.Earmark.metainfo.xml

# Only a link to a bundle is ours to replace.
if [ -e "$command" ] && [ ! -e "$(readlink -f "$command")-decoder" ]; then
    echo "$command is another program, or Earmark installed another way. Remove that first." >&2
    exit 1
fi
case ${1:-} in
"") ;;
--remove) exec rm -f "$command" "$launcher" "$icon" "$about" ;;
*) echo "Usage: $0 [--remove]" >&2 && exit 2 ;;
esac

mkdir -p "$(dirname "$command")" "$(dirname "$launcher")"
ln -sf "$(dirname "$here")/earmark" "$command"
install -D -m 644 "$here/earmark.svg" "$icon"
install -D -m 644 "$here/$(basename "$about")" "$about"
# A desktop's path may lack ~/.local/bin, so the launcher names the link in full.
{
    grep -v '^Exec=' "$here/earmark.desktop"
    printf 'Exec="%s" %%F\n' "$command"
} >"$launcher"
echo "Earmark is in your applications menu, and $command is its command."
