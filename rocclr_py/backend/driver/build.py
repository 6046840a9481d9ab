"""Makes a code object of a vendor's binary and of our clang's reading of the same sources.

Where the vendor's compiler cannot build a source as it stands, the code object is our compiler's,
and has no binary. Its kernels are translated one by one.
"""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from pathlib import Path

import attrs

from rocclr_py.backend.driver.compiler import COMMON_INCLUDE_DIRECTORY, RuntimeCompiler, Unit
from rocclr_py.backend.driver.signatures import combine, from_metadata
from rocclr_py.compiler import cache, frontend, image, toolchain
from rocclr_py.compiler.code_object import CodeObject, Source, Target
from rocclr_py.compiler.frontend import clang
from rocclr_py.compiler.frontend.sources import PACKAGE_FOLDERS
from rocclr_py.compiler.targets.hip import translate_kernel
from rocclr_py.errors import CompileError, HipError, KernelFault

# The flags for each prelude, in the order in which they are tried. Sources written for hipcc use
# the standard library without including it, and those for hiprtc declare their own C types.
_PRELUDES = ((), ("-D__ROCCLR_IMPLICIT_STD",), ("-D__ROCCLR_NO_STDINT",))
# A source that names a warp function without a mask, or volatile memory, may rely on lockstep,
# unless it was written for NVIDIA's GPUs too.
_LOCKSTEP = re.compile(
    r"\b(__(shfl(_up|_down|_xor)?|ballot(64)?|any|all|activemask|match_a(ny|ll))|volatile)\b"
)
# NVIDIA's printf returns its number of arguments, and AMD's its number of characters.
_USES_PRINTED_LENGTH = re.compile(r"([=+(]|\breturn)\s*(std::)?printf\s*\(")
_KNOWS_NVIDIA = re.compile(r"__HIP_PLATFORM_NVIDIA__|__CUDA_ARCH__|__CUDACC|\b(__)?asm(__)?\b")
# Texture objects are descriptors for our own sampler, which a vendor's functions would misread.
_TEXTURES = re.compile(r"\bhip(Texture|Surface)Object_t\b|\btexture\s*<")
# The options that still matter once our clang has compiled a source.
_FLOAT_OPTIONS = re.compile(
    r"-f(no-)?(fast-math|\w+-flush-denormals-to-zero)|-m.*(-fp-atomics|size64)"
)


@attrs.frozen
class Builder:
    compiler: RuntimeCompiler
    target: Target

    def build(self, sources: Sequence[Source]) -> CodeObject:
        # A program's host code was built against our headers, whose layouts its kernels must have.
        if any(source.mode == "hipcc" for source in sources):
            return frontend.compile_sources(sources, self.target)
        try:
            code = frontend.describe_sources(sources, self.target)
        except CompileError as error:
            return self._build_unparsed(sources, error)
        if code.linked and self._would_differ_from_amd(code.sources):
            return frontend.compile_sources(sources, self.target)
        if code.linked and _TEXTURES.search(_text_of(code.sources)):
            translated = frontend.compile_sources(sources, self.target)
            # A library's header may name them, in code that nothing uses.
            if any("__rocclr_image" in text for text in translated.ir):
                return translated
        try:
            code = self._cached(code.sources, code) if code.linked else code
        except CompileError as refusal:
            code = frontend.compile_sources(sources, self.target)
            reason = next(iter(re.findall(".*error.*", refusal.message)), refusal.message)
            vendor = self.compiler.library.path.name
            note = f"note: the kernels are translated for {vendor}, which says: {reason}\n"
            return attrs.evolve(code, log=code.log + note)
        frontend.save_temps(code, sources)
        return code

    def translate(self, code: CodeObject, symbol: str, stack_bytes: int = 0) -> CodeObject:
        """Build one kernel of a code object that has no binary."""
        text = translate_kernel(code, symbol, self.compiler.has_lockstep, stack_bytes)
        kept = filter(_FLOAT_OPTIONS.fullmatch, code.sources[0].options)
        options = ("-ffp-contract=off", "-fno-strict-aliasing", *kept)
        return self._cached([frontend.seal(Source(text, "translated.hip", options))], None)

    def _would_differ_from_amd(self, sources: Sequence[Source]) -> bool:
        if self.compiler.has_lockstep:
            return False
        text = _text_of(sources)
        relies_on_amd = _LOCKSTEP.search(text) or _USES_PRINTED_LENGTH.search(text)
        return bool(relies_on_amd) and not _KNOWS_NVIDIA.search(text)

    def _build_unparsed(self, sources: Sequence[Source], refusal: CompileError) -> CodeObject:
        """Compile what clang refused. It may be written for this vendor alone."""
        if not sources or isinstance(refusal, frontend.OptionError):
            raise refusal
        sealed = [frontend.seal(source) for source in sources]
        if _TEXTURES.search(_text_of(sealed)):
            raise refusal
        try:
            return self._cached(sealed, None)
        except CompileError as error:
            if _first_place(error.message) in (None, _first_place(refusal.message)):
                raise refusal from None
            vendor = self.compiler.library.path.name
            raise CompileError(f"{refusal}\n{vendor} says:\n{error}") from None

    def _cached(self, sources: Sequence[Source], described: CodeObject | None) -> CodeObject:
        inputs = json.dumps([attrs.astuple(source, recurse=False) for source in sources])
        key = cache.key(image.release_fingerprint(), self._fingerprint(), inputs)

        def build() -> bytes:
            try:
                code = self._compile_and_link(sources, described)
            except CompileError as error:
                if described is None:
                    raise
                # The program will run all the same, and should not wait for this again.
                return error.message.encode(errors="replace")
            return image.to_bytes(attrs.evolve(code, digest=int(key[:16], 16)))

        content = cache.get_bytes(key + ".co", build)
        if not image.is_image(content):
            raise CompileError(content.decode())
        return image.from_bytes(content)

    def _compile_and_link(
        self, sources: Sequence[Source], described: CodeObject | None
    ) -> CodeObject:
        several = len(sources) > 1
        objects, names, logs = zip(*(self._compile(each, several) for each in sources), strict=True)
        binary = self.compiler.describe(self._link(objects) if several else objects[0])
        lowered = {name: symbol for each in names for name, symbol in each.items()}
        if described is not None:
            return combine(described, binary, lowered)
        code = from_metadata(binary, self.target)
        return attrs.evolve(code, sources=tuple(sources), lowered_names=lowered, log="".join(logs))

    def _fingerprint(self) -> str:
        library = self.compiler.library.path
        ours = cache.files_fingerprint(
            Path(__file__).parent, self.compiler.include_directory.parent
        )
        release = (library, library.stat().st_size, library.stat().st_mtime_ns)
        return repr((*release, ours, self.compiler.architecture, self.compiler.headers()))

    def _link(self, objects: Sequence[bytes]) -> bytes:
        try:
            return self.compiler.link(objects)
        except (CompileError, KernelFault):
            raise
        except HipError as error:
            raise CompileError(error.message) from None

    def _compile(self, source: Source, relocatable: bool) -> tuple[bytes, dict[str, str], str]:
        compiler, options = self.compiler, frontend.parse_options(source.options)
        others = [*options.flags, *options.hints]
        unit = Unit(options.standard, relocatable, options.fast_math, others)
        headers = {name: compiler.adapt(text) for name, text in source.headers.items()}
        source = attrs.evolve(source, text=compiler.adapt(source.text), headers=headers)
        with toolchain.build_directory() as folder:
            runtime = f'#include "{compiler.include_directory}/hip/hip_runtime.h"\n'
            files = frontend.unpack(source, folder, runtime + clang.late_macros(options))
            # Ours come before the user's folders, one of which may hold AMD's own hip/ headers.
            given, *searched = files.include_directories
            self._write_headers(folder / "hip-headers")
            ours = (compiler.include_directory, COMMON_INCLUDE_DIRECTORY, folder / "hip-headers")
            flags = [f"-I{path}" for path in (given, *ours, *searched)]
            flags += [*filter(clang.configures_library, options.defines), *compiler.flags(unit)]
            logs = []
            for prelude in _PRELUDES:
                try:
                    return compiler.compile(
                        files.main, source.name_expressions, [*flags, *prelude], unit
                    )
                except CompileError as error:
                    logs.append(error.message)
        raise CompileError(min(logs, key=lambda log: log.count("error")))

    def _write_headers(self, folder: Path) -> None:
        """Give every header of HIP a file, so that none is found among the CPU's."""
        names = [
            str(path.relative_to(root))
            for root in PACKAGE_FOLDERS
            for path in root.glob("hip/**/*.h")
        ]
        for name, text in {**dict.fromkeys(names, ""), **self.compiler.headers()}.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, "utf-8", "surrogateescape")


def _text_of(sources: Sequence[Source]) -> str:
    return "\n".join(text for each in sources for text in (each.text, *each.headers.values()))


def _first_place(log: str) -> str | None:
    """Where a log's first error is, as file:line."""
    found = re.search(r"(?m)^(.+?:\d+):(?:\d+:)? [a-z ]*error", log)
    return found[1] if found else None
