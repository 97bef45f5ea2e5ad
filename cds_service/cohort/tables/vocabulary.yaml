# What the readers of cohort tables know. All of it is ours, and model-labelled.

# Each score defines its own diagnosis groups, but a hospital's table has one column, such as COPD.
#   is_all_of   yes puts the patient in these groups, and no keeps them out
#   is_part_of  yes puts the patient in these, and no says nothing: asthma is also a lung disease
#   includes    no keeps the patient out of these, and yes says nothing
#   names       other names, for the suggestions of `coverage` and for lists of diagnoses
conditions:
  covid_19: {is_all_of: [covid_19], names: [covid, covid19, covid positive]}
  copd:
    is_all_of: [copd]
    is_part_of: [charlson_pulmonary, elixhauser_pulmonary, isaric_respiratory]
    names: [chronic obstructive pulmonary disease, emphysema]
  asthma:  # 4C's respiratory disease leaves asthma out.
    is_all_of: [asthma]
    is_part_of: [charlson_pulmonary, elixhauser_pulmonary]
  chronic_lung_disease:
    is_all_of: [charlson_pulmonary, elixhauser_pulmonary]
    includes: [copd, asthma, isaric_respiratory]
    names: [chronic pulmonary disease, lung disease, pulmonary disease]
  diabetes:  # It counts at least as diabetes without complications.
    is_all_of: [diabetes, charlson_diabetes, elixhauser_diabetes]
    includes: [charlson_complicated_diabetes, elixhauser_complicated_diabetes]
    names: [diabetes mellitus, dm, t2dm, type 2 diabetes]
  uncomplicated_diabetes:
    is_all_of: [charlson_diabetes, elixhauser_diabetes]
    is_part_of: [diabetes]
    names: [dm simple, diabetes without complications]
  complicated_diabetes:
    is_all_of: [charlson_complicated_diabetes, elixhauser_complicated_diabetes]
    is_part_of: [diabetes]
    names: [dm complicated, diabetes with complications]
  hypertension: {is_all_of: [elixhauser_hypertension], names: [htn, high blood pressure]}
  coronary_disease:
    is_all_of: [coronary_disease]
    is_part_of: [isaric_cardiac]
    names: [cad, ihd, coronary artery disease, coronary heart disease, ischemic heart disease,
      ischaemic heart disease]
  myocardial_infarction:
    is_all_of: [charlson_myocardial_infarction]
    is_part_of: [coronary_disease, isaric_cardiac]
    names: [mi]
  heart_failure:
    is_all_of: [charlson_heart_failure, elixhauser_heart_failure]
    is_part_of: [isaric_cardiac]
    names: [chf, congestive heart failure]
  heart_disease:
    is_all_of: [isaric_cardiac]
    includes: [coronary_disease, charlson_myocardial_infarction, charlson_heart_failure,
      elixhauser_heart_failure, elixhauser_valvular]
    names: [chronic cardiac disease, cardiac disease]
  peripheral_vascular_disease:
    is_all_of: [charlson_peripheral_vascular, elixhauser_peripheral_vascular]
    names: [pvd, peripheral arterial disease]
  cerebrovascular_disease:
    is_all_of: [charlson_cerebrovascular]
    includes: [ischemic_stroke, intracranial_hemorrhage, subarachnoid_hemorrhage]
  stroke:
    is_part_of: [charlson_cerebrovascular]
    includes: [ischemic_stroke]
    names: [cva]
  dementia: {is_all_of: [charlson_dementia, isaric_dementia], names: [dement]}
  neurological_disease:
    is_all_of: [isaric_neurological]
    includes: [elixhauser_neurological]
    names: [chronic neurological disease]
  kidney_disease:  # 4C counts only stage 4 or worse.
    is_all_of: [charlson_renal, elixhauser_renal_failure]
    includes: [isaric_renal]
    names: [ckd, chronic kidney disease, renal disease, chronic renal disease]
  end_stage_kidney_disease:
    is_part_of: [charlson_renal, elixhauser_renal_failure, isaric_renal]
    names: [esrd, eskd, end stage renal disease]
  liver_disease:  # It counts at least as mild.
    is_all_of: [charlson_mild_liver, elixhauser_liver, isaric_liver]
    includes: [charlson_severe_liver]
    names: [chronic liver disease]
  cancer:
    is_all_of: [charlson_cancer, isaric_malignancy]
    includes: [charlson_metastatic, elixhauser_metastatic, elixhauser_solid_tumour,
      elixhauser_lymphoma, hematologic_malignancy, renal_cancer]
    names: [malignancy]
  metastatic_cancer:
    is_all_of: [charlson_metastatic, elixhauser_metastatic]
    is_part_of: [isaric_malignancy]
  rheumatic_disease:
    is_all_of: [charlson_rheumatic, elixhauser_rheumatic, isaric_connective_tissue]
    names: [connective tissue disease]
  hiv: {is_all_of: [isaric_hiv], includes: [charlson_aids, elixhauser_aids]}
  aids: {is_all_of: [charlson_aids, elixhauser_aids], is_part_of: [isaric_hiv]}
  obesity: {is_all_of: [isaric_obesity, elixhauser_obesity], names: [obese]}

# Where the median of a hospital cohort lies, in the input's own unit, and the other units (or the
# other input) that such a column is often in. These only catch a misread column. They are wide,
# and they are no clinical thresholds. `extreme_share` is for an input whose real values can look like
# another unit's, as a bilirubin of 20 mg/dL does: up to that share of a column may.
# `reaches` is how far the sickest patients' values go, so one value within it is never taken for a
# slip of the unit. These ranges are ours too.
usual:
  temperature: {median: [35, 40], units: ["[degF]"]}
  spo2: {median: [70, 100], units: ["1"]}
  room_air_spo2: {median: [70, 100], units: ["1"]}
  height: {median: [140, 195], units: [m, "[in_i]"]}
  weight: {median: [45, 125], units: ["[lb_av]", g]}
  bun: {median: [9, 90], units: [mmol/L], reaches: [3, 300]}
  creatinine: {median: [0.4, 6], units: [umol/L]}
  bilirubin: {median: [0.2, 4], units: [umol/L], extreme_share: 0.1, reaches: [0.1, 100]}
  glucose: {median: [60, 400], units: [mmol/L, g/L], reaches: [15, 1200]}
  crp: {median: [18, 350], units: [mg/dL]}
  wbc: {median: [2, 30], units: [/uL]}
  neutrophils: {median: [1, 25], units: [/uL], input: neutrophil_percent}
  lymphocytes: {median: [0.2, 4], units: [/uL], input: lymphocyte_percent}
  neutrophil_percent: {median: [30, 98], units: ["1"], input: neutrophils}
  lymphocyte_percent: {median: [3, 60], units: ["1"], input: lymphocytes}
  platelets: {median: [30, 700], units: [/uL]}
  pao2: {median: [40, 300], units: [kPa]}
  pf_ratio: {median: [65, 600], units: [kPa], reaches: [30, 750]}
  ast: {median: [10, 300], units: [ukat/L]}
  alt: {median: [8, 300], units: [ukat/L]}
  ldh: {median: [100, 1500], units: [ukat/L]}
  troponin_i: {median: [1, 1000], units: [ng/mL]}
  ferritin: {median: [30, 4000]}
  procalcitonin: {median: [0.02, 10]}

# Answers that tables use and charts do not, some of them from the CLIF format.
answers:
  sex: {f: female, m: male, woman: female, man: male}
  setting: {ward: inpatient, floor: inpatient, stepdown: inpatient, clinic: outpatient}
  oxygen_support: {imv: invasive, face-mask: low-flow, high-flow-nc: high-flow}

# For `coverage`: the titles that suggest each meaning, as patterns over lower-case words. The
# names of measurements come from fhir_mappings/data/names.yaml.
titles:
  id: (hospitali[sz]ation|encounter|enc|stay|admission|visit|hadm|episode|case|record) ?(id|no|number)|csn
  patient: (patient|subject|person|pat|pt) ?(id|no|number)?|mrn|pid|participant ?(id|no|number)?|(nhs|hospital|medical record) (no|number)
  arrival: (arrival|admission|admit|admitted) ?(date)? ?(time|dttm|at)?|date of admission
  end: (discharge|disch|discharged|out|end) ?(date ?time|date|time|dttm|at)|date of discharge
  death_time: (death ?(date ?time|date|time|dttm)|date of death|dod)
  birth_date: date of birth|birth ?date|dob
  intensive_care_time: icu (admission|admit|transfer|in) ?(date ?time|date|time|dttm)
  issued: (lab )?(result|resulted|store|issued|report) ?(date ?time|time|dttm|at)
  time: ((lab )?(recorded|record|chart|charted|collect|collected|collection|admin|in|start|event|obs|observation|measurement|measured|sample|re) ?)?(date ?time|date|time|timestamp|dttm|at)
  input: (.* )?(category|name|item|itemid|label|variable|parameter|test|analyte|component|measure|measurement|loinc|code)
  value: (.* )?(value|valuenum|value numeric|result|dose|rate)
  unit: (.* )?(units|uom|valueuom)|.+ unit
  ward: (location|ward|department) name|care ?unit|department|location
  setting: location category|care setting
  died: death|dead|deceased|expired|mortality|(in )?hospital (death|mortality|expire flag)
  disposition: discharge (category|disposition|location|status)
  diagnoses: (icd ?(9|10)? ?(cm)?|dx|diag|diagnosis)( code)?s? ?\d*
  icd_version: icd version|diagnosis code format
  present_on_admission: poa( present)?
  age: age (at admission|in years|years|yrs|y)|patient age
  sex: gender|sex category|sex at birth
  oxygen_support: device category
  oxygen_flow: lpm set
  fio2: fio2 set
  code_status: code status category
  neutrophil_lymphocyte_ratio: nlr
  crp: hypersensitive c reactive protein
  troponin_i: (hs |hypersensitive |high sensitivity )?(cardiac )?(troponin ?i|c?tni)
  spo2: o2 ?sats?|sats
  platelets: plts
  lymphocytes: lympho
