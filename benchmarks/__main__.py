"""`make bench`: the measurements that take minutes. `scale` and `accuracy` run on their own."""

from benchmarks import commands, layers, speed

if __name__ == "__main__":
    layers.main()
    speed.main(list(speed.CASES))
    commands.main(["cold", "daily"])
