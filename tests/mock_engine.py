"""An engine for the tests. Usage: mock_engine.py PROTOCOL BEHAVIOUR PID_FILE"""

import os
import subprocess
import sys
import time

from reference import Naive

protocol, behaviour, pid_file = sys.argv[1:]
with open(pid_file, "a") as file:
    print(os.getpid(), file=file)
    if behaviour == "hang":
        print(subprocess.Popen(["sleep", "600"]).pid, file=file)


def misbehave():
    if behaviour == "crash":
        sys.exit(3)
    if behaviour == "hang":
        time.sleep(600)
    while behaviour == "flood":
        print("info " * 1000, end="")
    return {"nonsense": "pineapple", "illegal": "a1a2,a2a3"}.get(behaviour)


def uci():
    for line in sys.stdin:
        word, _, rest = line.strip().partition(" ")
        if word == "uci":
            variant = "chess" if behaviour == "chess" else "amazons"
            print(f"option name UCI_Variant type combo default chess var {variant}\nuciok")
        elif word == "setoption" and behaviour == "14":
            print("info string variant amazons files 10 startpos 3q2q3/10[PPpp] w - - 0 1")
        elif word == "isready":
            print("readyok")
        elif word == "position":
            if behaviour == "14":
                assert ("*" in rest, "[PPpp]" in rest) == (False, True)
                rest = rest.replace("[PPpp]", "").replace("P", "*")
            naive = Naive.from_fen(rest.removeprefix("fen "))
        elif word == "go":
            origin, destination, arrow = map(naive.name, naive.moves()[0])
            move = misbehave() or f"{origin}{destination},{destination}{arrow}"
            move = (
                f"{origin}{destination}p{arrow * (arrow != origin)}" if behaviour == "14" else move
            )
            print(f"info depth 1\nbestmove {move} ponder a1a2,a2a1")
        sys.stdout.flush()


def botzone():
    naive = Naive.from_fen("2q2q2/8/q6q/8/8/Q6Q/8/2Q2Q2 b")
    lines, started = 2 * int(input()) - 1, False
    while True:
        for _ in range(lines):
            numbers = list(map(int, input().split()))
            if numbers[0] >= 0:
                move = tuple(y * 8 + x for x, y in zip(numbers[::2], numbers[1::2], strict=True))
                assert move in naive.moves()
                naive = naive.after(move)
        turn = naive.cells.count("*") // 2
        if behaviour == "data" or (behaviour == "stay" and not started):
            data, _ = input(), input()
            assert data == (f"turn {turn - 1}" if turn and behaviour == "data" else "")
        if behaviour == "to the end":
            sys.stdin.read()
        move, started = naive.moves()[0], True
        print(misbehave() or " ".join(f"{square % 8} {square // 8}" for square in move))
        print("some debugging text")
        if not behaviour.startswith("stay"):
            print(f"turn {turn}")
            return
        print(">>>BOTZONE_REQUEST_KEEP_RUNNING<<<", flush=True)
        naive, lines = naive.after(move), 1


{"uci": uci, "botzone": botzone}[protocol]()
