"""Renders a run with ParaView. `voxheat-post picture` and `film` start it.

By hand, give their arguments as one word, because pvpython rewrites those that it takes for its own:

    pvpython picture.py "picture results/casting --array liquid_fraction --view -75 28"
"""
import shlex
import sys
from pathlib import Path


def main() -> int:
    # pvpython runs this file as a script, outside its package.
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    from voxheat import Run, RunError
    from voxheat.options import parse
    from voxheat.run import nearest
    from voxheat.scene import Scene, close_views

    options = parse(shlex.split(" ".join(sys.argv[1:])))
    try:
        run = Run(options.run)
        times = run.field_times() or run.body_times()
        if not times:
            raise RunError(f"{run.folder} has nothing to draw; run the case with output.fields = true")
        if options.command == "film":
            options.output.mkdir(parents=True, exist_ok=True)
            frames = {time: options.output / f"frame_{n:05}.png" for n, time in enumerate(times)}
        else:
            frames = {nearest(times, options.time): options.output}
        scene = Scene(run, options, list(frames))
        for time, path in frames.items():
            scene.save(time, path)
    except (RunError, OSError) as error:
        print(f"voxheat-post: {error}", file=sys.stderr)
        return 2
    finally:
        close_views()
    print(f"Wrote {options.output}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
