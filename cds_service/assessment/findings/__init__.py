"""The safety net, with one file for each kind of rule in findings.yaml.

A rule such as "systolic pressure below 80" is made into a `Check` when the site loads, so that a
mistake in it is reported then. On each call, the check looks at the patient and returns a `Finding`
or nothing. A new limit on a reading, or on its rise, needs only an entry in findings.yaml.

A new kind of rule takes four steps, and reading_rise.py is a short example:

1. In rules.py, give its fields as a `When`, and add that to the union in `FindingRule`.
2. Write its `Check` in a file here. `needs` decides what is fetched, so a longer window slows
   every call. `gaps` says when an unread entry might have raised it. `find` must pass over the
   inputs in `patient.ignored`, and give at least one `Sign`, from which the card is worded.
3. Make the check in `Rulebook._make`.
4. Describe it in reference.py. `make check` fails until steps 3 and 4 are done.
"""
