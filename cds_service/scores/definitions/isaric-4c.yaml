id: isaric-4c
name: 4C
title: ISARIC 4C Mortality Score
outcome: death in hospital
citation:
  short: Knight 2020
  text: >-
    Knight SR, Ho A, Pius R, et al. Risk stratification of patients admitted to hospital with
    covid-19 using the ISARIC WHO Clinical Characterisation Protocol: development and validation of
    the 4C Mortality Score. BMJ. 2020;370:m3339.
  url: https://doi.org/10.1136/bmj.m3339
population: {settings: [emergency, inpatient], with_any: [covid_19], excludes: [late-covid]}
window: {take: first, hours: 24}
card: {topic: mortality, order: 30}

model:  # Table 2
  kind: points
  items:
    - input: age
      points: {">=80": 7, ">=70": 6, ">=60": 4, ">=50": 2}
    - input: sex
      points: {male: 1}
    - name: comorbidities
      count: [isaric_cardiac, isaric_respiratory, isaric_renal, isaric_liver, isaric_neurological,
        isaric_dementia, isaric_connective_tissue, diabetes, isaric_hiv, isaric_malignancy, isaric_obesity]
      points: {">=2": 2, ">=1": 1}
    - input: respiratory_rate
      points: {">=30": 2, ">=20": 1}
    - input: room_air_spo2
      points: {"<92": 2}
    - input: mentation
      points: {altered: 2}
    - input: bun  # Urea above 14, and from 7 to 14 mmol/L.
      points: {">39.2": 3, ">=19.6": 1}
    - input: crp
      points: {">=100": 2, ">=50": 1}
  tiers: {"<=3": low, "<=8": intermediate, "<=14": high, ">=15": very-high}

tiers:
  - {id: low, rate: {percent: 1.2}}
  - {id: intermediate, rate: {percent: 9.9}}
  - {id: high, rate: {percent: 31.4}}
  - {id: very-high, rate: {percent: 61.5}}
rates: {of: died in hospital, cohort: "22,361 patients in Great Britain, 2020"}

decisions:
  - >-
    SpO2 below 92% scores on any support. At 92% or more on oxygen, or with no oxygen status
    charted, the room-air value is unknown and that item is a range.
  - ACVPU other than alert stands in for GCS below 15.
  - Renal disease is stage 4 or worse, or dialysis. Unstaged kidney disease may be that, so it gives a range.
