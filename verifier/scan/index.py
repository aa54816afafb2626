"""What one source offers to the others and asks of them: enough to find entries without its IR."""

from dataclasses import dataclass

from verifier.results import Place, Result

LAUNCH = "<launch>"  # among a function's kernels, where it launches one that is not known by name


@dataclass(frozen=True)
class HostFunction:
    symbol: str
    name: str  # as a spec would name it
    place: Place
    reaches: tuple[str, ...]  # the listed functions, the variables, and what the file does not define
    kernels: tuple[str, ...] = ()  # that it may launch without leaving the file
    is_exported: bool = False
    is_method: bool = False
    parameters: tuple[str, ...] = ()  # the names of those that a guard could take
    is_predicate: bool = False  # it returns a bool or a status, and takes only such parameters
    takes_objects: bool = False  # of PyTorch's
    mentions: tuple[str, ...] = ()  # the words in its text, if it does not compile
    is_lambda: bool = False
    is_backward: bool = False  # of an autograd function
    launches: bool = False  # itself, and not only through another listed function


@dataclass(frozen=True)
class Initialiser:
    symbol: str
    is_contained: bool  # it has no effect but on those variables
    sets: tuple[str, ...]  # the variables that it may change
    reaches: tuple[str, ...]
    kernels: tuple[str, ...] = ()


@dataclass(frozen=True)
class FileIndex(Result):
    """A result, so that the workers and the cache carry it. `kernels` and `needs` are those of the file."""

    functions: tuple[HostFunction, ...] = ()
    variables: tuple[tuple[str, tuple[str, ...]], ...] = ()  # those that it exports, with what they name
    stubs: tuple[str, ...] = ()  # of the kernels that other files can launch
    initialisers: tuple[Initialiser, ...] = ()
    registered: tuple[str, ...] = ()
    problem: str = ""  # why the file, or a block of its registrations, does not compile
    is_rejected: bool = False  # by clang, and not for lack of time or memory


def plain_name(name: str) -> str:
    """Without template arguments."""
    return name.partition("<")[0]
