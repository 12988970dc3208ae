"""Give a copy what the file system knows about its original: owner, permissions, attributes and times."""

import ctypes
import errno
import os
import stat
import sys
from pathlib import Path
from typing import BinaryIO

from tagger_core.tags.source import FormatError

if sys.platform == "win32":
    import msvcrt

    _DACL = 4
    _KEPT_FLAGS = (
        stat.FILE_ATTRIBUTE_HIDDEN | stat.FILE_ATTRIBUTE_SYSTEM | stat.FILE_ATTRIBUTE_NOT_CONTENT_INDEXED
    )
    _TICKS_BEFORE_1970 = 116_444_736_000_000_000  # of 100 ns, from 1601

    def copy_properties(original: BinaryIO, copy: BinaryIO, status: os.stat_result, keep_mtime: bool) -> None:
        """As far as the drive allows: FAT has no permissions, and a share may keep them to itself.

        ReplaceFile would do all this, but in several renames, between which the file has no name.
        """
        kernel, security = ctypes.WinDLL("kernel32"), ctypes.WinDLL("advapi32")
        if (wanted := _permissions(original.name)) and wanted != _permissions(copy.name):
            security.SetFileSecurityW(os.fspath(copy.name), _DACL, wanted)
        if flags := status.st_file_attributes & _KEPT_FLAGS:
            kernel.SetFileAttributesW(os.fspath(copy.name), flags | stat.FILE_ATTRIBUTE_ARCHIVE)
        created = _ticks(getattr(status, "st_birthtime_ns", status.st_ctime_ns))  # ctime before Python 3.12
        # Set through the handle that wrote, or closing it could move the modification time again.
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(copy.fileno()))
        kernel.SetFileTime(handle, created, None, _ticks(status.st_mtime_ns) if keep_mtime else None)

    def _permissions(path: Path | str) -> bytes | None:
        found, size = ctypes.create_string_buffer(1 << 17), ctypes.c_ulong()  # an ACL holds 64 KB at most
        read = ctypes.WinDLL("advapi32").GetFileSecurityW
        return found.raw if read(os.fspath(path), _DACL, found, len(found), ctypes.byref(size)) else None

    def _ticks(nanoseconds: int) -> object:
        return ctypes.byref(ctypes.c_int64(nanoseconds // 100 + _TICKS_BEFORE_1970))

else:
    _COPYFILE_ACL_AND_XATTR = 0b101
    _CONTENT_SIGNATURES = ("security.ima", "security.evm")

    def copy_properties(original: BinaryIO, copy: BinaryIO, status: os.stat_result, keep_mtime: bool) -> None:
        made = os.fstat(copy.fileno())
        if (made.st_uid, made.st_gid) != (status.st_uid, status.st_gid):
            try:
                os.fchown(copy.fileno(), status.st_uid, status.st_gid)
            except PermissionError as error:
                raise FormatError(
                    "it belongs to another user or group, which a write would change"
                ) from error
        if sys.platform == "linux":
            _copy_attributes(original.fileno(), copy.fileno())
        elif sys.platform == "darwin":
            libc = ctypes.CDLL(None, use_errno=True)
            if libc.fcopyfile(original.fileno(), copy.fileno(), None, _COPYFILE_ACL_AND_XATTR):
                raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
            if status.st_flags & stat.UF_HIDDEN:
                os.chflags(copy.name, stat.UF_HIDDEN)
            # A modification time before the creation time pulls that back with it.
            os.utime(copy.name, (status.st_atime, status.st_birthtime))
            os.utime(copy.name)
        if os.fstat(copy.fileno()).st_mode != status.st_mode:  # FAT and some shares refuse chmod
            os.fchmod(copy.fileno(), stat.S_IMODE(status.st_mode))
        if keep_mtime:
            os.utime(copy.name, ns=(status.st_atime_ns, status.st_mtime_ns))


if sys.platform == "linux":

    def _copy_attributes(original: int, copy: int) -> None:
        """Make the extended attributes the same, and with them the ACL."""
        wanted, made = _attributes(original), _attributes(copy)
        for name in wanted.keys() | made.keys():
            try:
                if name not in wanted:  # such as an ACL inherited from the folder
                    os.removexattr(copy, name)
                elif wanted[name] != made.get(name):
                    os.setxattr(copy, name, wanted[name])
            except OSError:
                if not name.startswith("security."):  # labels that the system may insist on choosing
                    raise

    def _attributes(file: int) -> dict[str, bytes]:
        try:
            names = os.listxattr(file)
        except OSError as error:
            if error.errno != errno.ENOTSUP:
                raise
            return {}
        return {name: os.getxattr(file, name) for name in names if name not in _CONTENT_SIGNATURES}
