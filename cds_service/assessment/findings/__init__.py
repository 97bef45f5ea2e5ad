"""The safety net, with one file for each kind of rule in findings.yaml.

A rule such as "systolic pressure below 80" is made into a `Check` when the site loads, so that a
mistake in it is reported then. On each call, the check looks at the patient and returns a `Finding`
or nothing. A new limit on a reading needs only an entry in findings.yaml. A new kind of rule needs
its fields in rules.py, a file here, a line in rulebook.py, and its description in reference.py.
"""
