"""The one recursion from a path down to its images. It owns depth, errors, progress and workers."""

from collections.abc import Iterable, Iterator, Sequence

from kabi.model.binary import Binary, Form
from kabi.model.errors import KabiError, PastLimit, Problem, Unreadable, located
from kabi.model.limits import MAX_CONTAINER_DEPTH
from kabi.scan import workers
from kabi.scan.debug import HostDebug, ImageDebug
from kabi.scan.events import Begun, Event, Mentioned, Unread, WentTooDeep
from kabi.scan.kinds import Context, Kind, Reading
from kabi.scan.node import FoundImage, HeldBack, Item, Meanwhile, Node, NoDeviceCode, Otherwise, Setting
from kabi.scan.progress import Progress
from kabi.scan.reading import Digester, read_image

TOO_DEEP = f"containers are nested more than {MAX_CONTAINER_DEPTH} deep, which is kabi's limit"
# Copies at every level would make millions of such refusals, so an inner container is left after this many.
_MOST_TOO_DEEP = 8
# A task with more than this share of its list's work is better split than given to one worker.
_GIANT_SHARE = 0.75
# Small images share pages, which would be handed back and fetched again for each.
_WORTH_RELEASING = 1 << 20

Task = Node | FoundImage | HeldBack | Meanwhile | Event


class Walk:
    """Turns nodes into one flat stream of events, which is the same whether or not workers had a part in it."""

    def __init__(self, context: Context, digest: Digester[object], *, serves: HostDebug | None = None) -> None:
        self._context = context
        self._question = context.question
        self._digest = digest
        self._debug = ImageDebug(context.question, serves=serves)

    def visit(self, node: Node, progress: Progress) -> Iterator[Event]:
        has_begun = False
        tally = None
        if self._question.sizes and node.setting.is_file:
            from kabi.scan.file_sizes import Tally

            tally = Tally(node)
        try:
            with located():
                for event in self._visit(node, progress):
                    has_begun = True
                    if tally:
                        tally.note(event)
                    yield event
                if tally:
                    yield from tally.sized()
        except KabiError as error:
            yield _failure(node, error, is_whole=not has_begun)
            if tally:
                yield from tally.sized()
        finally:
            node.content.close()

    def _visit(self, node: Node, progress: Progress) -> Iterator[Event]:
        kind = self._context.table.kind_of(node)
        if kind.reading is Reading.IN_ORDER:
            events = self._one_by_one(self._tasks(node, kind), progress)
        else:
            tasks = list(self._tasks(node, kind))
            events = self._with_host_debug(node, tasks, progress)
        is_empty = True
        too_deep = 0
        is_inner = node.place.depth > 0 or node.setting is Setting.PAYLOAD
        for event in events:
            yield event
            is_empty = is_empty and not isinstance(event, Begun | Unread)
            too_deep += isinstance(event, WentTooDeep)
            if is_inner and too_deep > _MOST_TOO_DEEP:
                raise PastLimit(f"the rest was not read: {TOO_DEEP}")
        if is_empty and kind.collection and not is_inner:
            yield Begun(node.place, Binary(node.place.path, kind.collection, form=Form.COLLECTION))

    def _tasks(self, node: Node, kind: Kind) -> Iterator[Task]:
        """What a node gives, with the nodes that cost nothing to open replaced by what they give."""
        if kind.nests and node.place.depth >= MAX_CONTAINER_DEPTH:
            yield _failure(node, PastLimit(TOO_DEEP))
            yield WentTooDeep()
        else:
            yield from self._flattened(kind.open(node, self._context))

    def _flattened(self, items: Iterable[Item]) -> Iterator[Task]:
        has_found = False
        for item in items:
            if isinstance(item, Otherwise):
                if not has_found:
                    yield from self._flattened(item.open())
            elif isinstance(item, Node):
                for task in self._opened_at_once(item):
                    has_found = True
                    yield task
            elif not isinstance(item, NoDeviceCode):
                has_found = has_found or not isinstance(item, Begun)
                yield item

    def _opened_at_once(self, node: Node) -> Iterator[Task]:
        # To recognise a file or a payload may mean unpacking it, which is work to share out.
        if node.setting.is_file or node.setting is Setting.PAYLOAD:
            yield node
            return
        kind = self._context.table.kind_of(node)
        if kind.reading is not Reading.HEADERS:
            yield node
            return
        try:
            yield from self._tasks(node, kind)
        except KabiError as error:
            yield _failure(node, error)

    def _with_host_debug(self, node: Node, tasks: Sequence[Task], progress: Progress) -> Iterator[Event]:
        """Runs the tasks and then, for a host file, reads what its DWARF and stubs say of their kernels."""
        host = None
        if self._question.host_debug and len(tasks) > 1 and isinstance(tasks[0], Begun):
            host = HostDebug.of(tasks[0], node.content.whole())
        if host is None:
            yield from self._alongside(node, tasks, progress)
            return
        walk = Walk(self._context, self._digest, serves=host)
        # Stubs take next to no time, and DWARF about as long as the images.
        parts = 2 if host.has_dwarf else 1
        for event in walk._alongside(node, tasks, progress.part(0, 1, parts)):
            if isinstance(event, Mentioned):
                host.want(event)
            else:
                yield event
        host.read(progress.part(1, 1, 2))

    def _one_by_one(self, tasks: Iterable[Task], progress: Progress) -> Iterator[Event]:
        for task in tasks:
            yield from self._run(task, progress)

    def _alongside(self, node: Node, tasks: Sequence[Task], progress: Progress) -> Iterable[Event]:
        """Runs the tasks. If the last is for the file's record, their events wait until that record is complete."""
        last = tasks[-1] if tasks else None
        if not isinstance(last, Meanwhile):
            return self._shared_out(node, tasks, progress)
        others = tasks[:-1]
        with workers.meanwhile(last.work, sum(map(self._effort, others))) as result:
            events = list(self._shared_out(node, others, progress))
            last.record(result())
        return events

    def _shared_out(self, node: Node, tasks: Sequence[Task], progress: Progress) -> Iterator[Event]:
        silent = progress.silent()
        unreleased = 0

        def run_whole(task: Task) -> list[Event]:
            nonlocal unreleased
            events = list(self._run(task, silent))
            unreleased += task.size if isinstance(task, FoundImage) else _WORTH_RELEASING
            if unreleased >= _WORTH_RELEASING:
                node.content.release()
                unreleased = 0
            return events

        efforts = [self._effort(task) for task in tasks]
        total = sum(efforts)
        done = 0
        for group in _around_giant(efforts):
            if len(group) == 1:
                effort = efforts[group.start]
                yield from self._run(tasks[group.start], progress.part(done, effort, total))
                done += effort
                continue
            shared = tasks[group.start : group.stop]
            weights = efforts[group.start : group.stop]
            results = workers.ordered_map(run_whole, shared, weights, [_unit(task) for task in shared], _lost)
            for effort, events in zip(weights, results, strict=True):
                yield from events
                done += effort
                progress.report(done, total)

    def _effort(self, task: Task) -> int:
        if isinstance(task, FoundImage):
            arch = task.image.arch
        elif isinstance(task, Node):
            arch = task.label.arch
        else:
            return 0
        # To list an image whose container names its target takes no reading.
        return 0 if arch and self._question.targets_only else task.size

    def _run(self, task: Task, progress: Progress) -> Iterator[Event]:
        if isinstance(task, Node):
            yield from self.visit(task, progress)
        elif isinstance(task, FoundImage):
            yield from read_image(task, self._question, self._digest, self._debug)
        elif isinstance(task, HeldBack):
            yield from self._held_back(task, progress)
        elif isinstance(task, Meanwhile):
            task.record(task.work())
        else:
            yield task

    def _held_back(self, task: HeldBack, progress: Progress) -> Iterator[WentTooDeep]:
        """Keeps the task's events for later, but for those that the containers around it must count now."""
        for event in self.visit(task.node, progress):
            if isinstance(event, WentTooDeep):
                yield event
            else:
                task.events.append(event)


def _failure(node: Node, error: KabiError, *, is_whole: bool = True) -> Problem | Unread:
    problem = node.place.problem(error)
    return Unread(node.place, problem, is_whole) if node.setting.is_file else problem


def _lost(task: Task) -> list[Event]:
    """What stands for a task whose worker died."""
    error = Unreadable("the worker process that was reading it was killed, perhaps for lack of memory")
    if isinstance(task, HeldBack):
        return _lost(task.node)
    if isinstance(task, Node):
        return [_failure(task, error)]
    if isinstance(task, FoundImage):
        return [task.place.problem(error)]
    assert not isinstance(task, Meanwhile)
    return [task]


def _unit(task: Task) -> int | None:
    if isinstance(task, FoundImage):
        return task.image.unit
    if isinstance(task, Node) and not task.setting.is_file:
        return task.label.unit
    return None


def _around_giant(efforts: Sequence[int]) -> list[range]:
    """All the tasks as one group, or those before, at and after the one that is most of the work."""
    everything = range(len(efforts))
    most = _GIANT_SHARE * sum(efforts)
    for index, effort in enumerate(efforts):
        if effort > most:
            return [everything[:index], everything[index : index + 1], everything[index + 1 :]]
    return [everything]
