"""A miniature of the LDC's discs, in their layouts, with synthetic voices in SPHERE files."""

from itertools import count

import numpy as np

from twowire.io.audio import encode_audio
from twowire.seeding import rng_for
from twowire.simulation.calls import cut_phrases, simulate_call
from twowire.simulation.voices import another_day, random_voice, speak

KEYS = "LDC2011S08/data/keys/NIST_SRE08_KEYS.v0.1"
TARGETS = [str(pin) for pin in range(110000, 110016, 2)]  # even PINs are women
STRANGERS = [str(pin) for pin in range(120000, 120012)]


def gender(pin):
    return "fm"[int(pin) % 2]


def converse(pins, name, seconds=9):
    """Return the two channels of a call, (samples, 2)."""
    rng = rng_for(0, name)
    voices = {pin: another_day(random_voice(gender(pin), rng_for(0, pin)), rng) for pin in pins}
    call = simulate_call({pin: cut_phrases(speak(voices[pin], seconds, 8000, rng)) for pin in pins}, rng)
    return np.column_stack([call.channels[pin] for pin in pins])


def blip(pins, name):
    """Stand in for a call where only the lists matter: each channel is constant at a value that tells its PIN."""
    return np.tile([int(pin) % 1000 * 30.0 + 1 for pin in pins], (80, 1))


def put(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines))


def put_sphere(path, samples, coding="PCM_16"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encode_audio(samples, 8000, coding, "NIST"))


def write_sre08(root, sound=converse, coding="ULAW"):
    """Write LDC2011S05 and LDC2011S08: two models and four test calls for each target. No names match across tasks."""
    rng, numbers = np.random.default_rng(0), count()

    def record(target, partner, summed_folder, two_channel_folder):
        number = next(numbers)
        pins = (target, partner) if number % 2 else (partner, target)
        channels = sound(pins, f"call{number}")
        put_sphere(root / summed_folder / f"s{number:04d}.sph", channels.sum(axis=1), coding)
        put_sphere(root / two_channel_folder / f"t{9999 - number}.sph", channels, coding)
        return f"s{number:04d}", f"t{9999 - number}", "ab"[pins.index(target)]

    folders = "LDC2011S05/data/train/data/3summed", "LDC2011S05/data/train/data/8conv"
    models = [(pin, [record(pin, p, *folders) for p in rng.choice(STRANGERS[:6], 3, False)]) for pin in TARGETS * 2]
    folders = "LDC2011S08/data/test/data/summed", "LDC2011S08/data/test/data/short3"
    tests = [(pin, record(pin, rng.choice(STRANGERS[6:]), *folders)) for pin in TARGETS * 4]

    lists = {name: [] for name in ("3summed", "3conv")}
    keys = {name: ["model_id,sex,segments,speaker_id,speech_type,channel_type,language"] for name in lists}
    trials = {name: ["model_id,segment_id,channel,status,1,2,3,4,5,6,7,8"] for name in lists}
    for number, (pin, calls) in enumerate(models):
        summed, conv = 30000 + number, 49999 - number
        lists["3summed"].append(f"{summed} " + ",".join(f"{name}.sph" for name, _, _ in calls))
        lists["3conv"].append(f"{conv} " + ",".join(f"{name}.sph:{side.upper()}" for _, name, side in calls))
        keys["3summed"].append(f"{summed},f,{' '.join(name for name, _, _ in calls)},{pin},phonecall,phn,ENG")
        keys["3conv"].append(
            f"{conv},f,{','.join(f'{name}:{side}' for _, name, side in calls)},{pin},phonecall,phn,ENG"
        )
        for speaker, (summed_name, name, side) in tests:
            status = "target" if speaker == pin else "nontarget"
            trials["3summed"].append(f"{summed},{summed_name},,{status},N,N,N,N,N,Y,Y,N")
            trials["3conv"].append(f"{conv},{name},{side},{status},N,N,N,N,N,Y,Y,N")
    for name, test in ("3summed", "summed"), ("3conv", "short3"):
        put(root / f"LDC2011S05/data/train/female/{name}.trn", lists[name])
        put(root / f"LDC2011S05/data/train/male/{name}.trn", ["77777 absent.sph"])
        put(root / KEYS / f"model-keys/NIST_SRE08_{name}.model.key", keys[name])
        put(root / KEYS / f"trial-keys/NIST_SRE08_{name}-{test}.trial.key", trials[name])


def write_training(root, sound=converse, coding="ULAW"):
    """Write Fisher, four releases of Switchboard and SRE04 to 06: in each, six people with four calls apiece."""
    groups = count(1000, 10)

    def calls(pattern):
        first = next(groups)
        for number in range(12):
            pins = str(first + number % 6), str(first + (number % 6 + 1 + number // 6) % 6)
            call = 10 * first + number
            put_sphere(root / pattern.format(call), sound(pins, pattern.format(call)), coding)
            yield call, *pins, *(gender(pin).upper() for pin in pins)

    fisher = calls("LDC2004S13/fe_03_p1_sph1/audio/100/fe_03_{}.sph")
    put(
        root / "LDC2004T19/fe_03_p1_tran/doc/fe_03_p1_calldata.tbl",
        [
            "CALL_ID,DATE_TIME,TOPICID,SIG_GRADE,CNV_GRADE,APIN,ASX.DL,APHNUM,APHSET,APHTYP,BPIN,BSX.DL,BPHNUM,BPHSET,BPHTYP"
        ]
        + [f"{c},20021210,ENG01,2,3,{a},{x.lower()}.a,555,4,2,{b},{y.lower()}.o,555,4,2" for c, a, b, x, y in fisher],
    )
    rows = [f"sw_{c}.sph,300,{a},{b},7,{x},{y}" for c, a, b, x, y in calls("swbd/LDC98S75/data/sw_{}.sph")]
    put(root / "swbd/LDC98S75/docs/callstat.tbl", rows)
    phase2 = list(calls("swbd/LDC99S79/DISC2/SWB2/SW_{}.SPH"))
    put(root / "swbd/LDC99S79/DISC1/DOC/CALLSTAT.TBL", [f"7,300,{a},{b},{x},{y}" for _, a, b, x, y in phase2])
    put(root / "swbd/LDC99S79/DISC1/DOC/CALLINFO.TBL", [f"sw_{c},{side}" for c, *_ in phase2 for side in "AB"])
    rows = [f"{c},300,7,{a},{b},{x},{y}" for c, a, b, x, y in calls("swbd/LDC2002S06/DISC2/sw_{}.sph")]
    put(root / "swbd/LDC2002S06/DISC1/docs/callstat.tbl", rows)
    rows = [f"{c},{a},{b},{x},{y},300" for c, a, b, x, y in calls("swbd/LDC2001S13/sw_{}.sph")]
    put(root / "swbd/LDC2001S13/doc/swb_callstats.tbl", rows)

    speakers = []
    for year, disc in (2004, "LDC2006S44"), (2005, "LDC2011S01"), (2006, "LDC2011S09"):
        for call, a, b, x, y in calls(disc + "/train/data/x{}.sph"):
            speakers += [f"{a} {x.lower()} sre{year} x{call} A", f"{b} {y.lower()} sre{year} x{call} B"]
    put(root / "speaker_list", speakers)
    (root / "LDC2012S01/data").mkdir(parents=True)
    for path in sorted((root / "LDC2011S09").rglob("*.sph"))[::2]:
        path.rename(root / "LDC2012S01/data" / path.name)


def training_options(root):
    return [
        f"--fisher={root / 'LDC2004S13'}:{root / 'LDC2004T19'}",
        f"--switchboard={root / 'swbd'}",
        f"--sre04={root / 'LDC2006S44'}",
        f"--sre05={root / 'LDC2011S01'}",
        f"--sre06={root / 'LDC2011S09'}:{root / 'LDC2012S01'}",
        f"--speaker-list={root / 'speaker_list'}",
    ]
