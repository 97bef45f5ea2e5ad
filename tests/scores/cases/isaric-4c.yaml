# Knight and colleagues, BMJ 2020;370:m3339, Table 2. The rates are the validation cohort's.
patient:
  age: 40
  sex: female
  stay: inpatient
  sars_cov_2_test: {0: Detected}
  respiratory_rate: 16
  spo2: 97
  oxygen_flow: 0
  gcs: 15
  bun: 14
  crp: 5
rates: {low: 1.2%, intermediate: 9.9%, high: 31.4%, very-high: 61.5%}

tables:
  Age:
    - {age: 49, score: 0}
    - {age: 50, score: 2}
    - {age: 59, score: 2}
    - {age: 60, score: 4}
    - {age: 69, score: 4}
    - {age: 70, score: 6}
    - {age: 79, score: 6}
    - {age: 80, score: 7}
  Sex:
    - {sex: female, score: 0}
    - {sex: male, score: 1}
  What counts as a comorbidity:
    - {diagnoses: [I50.9 heart failure], score: 1}
    - {diagnoses: [J44.9 COPD], score: 1}
    - {diagnoses: [N18.4 kidney disease stage 4], score: 1}
    - {diagnoses: [K74.60 cirrhosis], score: 1}
    - {diagnoses: [G35 multiple sclerosis], score: 1}
    - {diagnoses: [F03.90 dementia], score: 1}
    - {diagnoses: [M06.9 rheumatoid arthritis], score: 1}
    - {diagnoses: [E11.9 diabetes], score: 1}
    - {diagnoses: [B20 HIV disease], score: 1}
    - {diagnoses: [C34.90 lung cancer], score: 1}
    - {diagnoses: [E66.9 obesity], score: 1}
    - {diagnoses: [J45.909 asthma], score: 0}
    - {diagnoses: [I10 hypertension], score: 0}
    - {diagnoses: [N18.30 kidney disease stage 3], score: 0}
  Number of comorbidities:
    - {diagnoses: [E11.9 diabetes, E11.40 diabetic neuropathy], score: 1}
    - {diagnoses: [E11.9 diabetes, J44.9 COPD], score: 2}
    - {diagnoses: [E11.9 diabetes, J44.9 COPD, E66.9 obesity], score: 2}
  Respiratory rate:
    - {respiratory_rate: 19, score: 0}
    - {respiratory_rate: 20, score: 1}
    - {respiratory_rate: 29, score: 1}
    - {respiratory_rate: 30, score: 2}
  SpO2 on room air:
    - {spo2: 92, score: 0}
    - {spo2: 91, score: 2}
    - {spo2: 91, oxygen_flow: 4, score: 2}
    - {spo2: 92, oxygen_flow: 4, score: 0 to 2, missing: [room_air_spo2]}
    - {spo2: 91, oxygen_flow: null, score: 2}
    - {spo2: 92, oxygen_flow: null, score: 0 to 2}
    - {spo2: {1: 95, 3: 95}, oxygen_flow: {1: 0, 3: 4}, score: 0}
    - {spo2: {1: 95, 3: 95}, oxygen_flow: {1: 4, 3: 0}, score: 0 to 2}
  Glasgow coma scale:
    - {gcs: 15, score: 0}
    - {gcs: 14, score: 2}
    - {gcs: null, acvpu: Confused, score: 2}
  Urea:
    - {bun: null, urea: 6.9 mmol/L, score: 0}
    - {bun: null, urea: 7 mmol/L, score: 1}
    - {bun: null, urea: 14 mmol/L, score: 1}
    - {bun: null, urea: 14.1 mmol/L, score: 3}
    - {bun: 19.5, score: 0}
    - {bun: 19.6, score: 1}
    - {bun: 39.2, score: 1}
    - {bun: 39.3, score: 3}
  CRP:
    - {crp: 49.9, score: 0}
    - {crp: 50, score: 1}
    - {crp: 99.9, score: 1}
    - {crp: 100, score: 2}
  Tiers:
    - {age: 50, sex: male, score: 3, tier: low}
    - {age: 60, score: 4, tier: intermediate}
    - {age: 80, sex: male, score: 8, tier: intermediate}
    - {age: 80, spo2: 90, score: 9, tier: high}
    - {age: 80, spo2: 90, gcs: 14, bun: 50, score: 14, tier: high}
    - {age: 80, spo2: 90, gcs: 14, bun: 50, sex: male, score: 15, tier: very-high}
    - {age: 80, spo2: 90, gcs: 14, bun: 50, sex: male, respiratory_rate: 30, crp: 100,
       diagnoses: [E11.9 diabetes, J44.9 COPD], score: 21, tier: very-high}
  First reading within 24 h of arrival:
    - {gcs: {1: 15, 3: 10}, score: 0}
    - {gcs: {1: 10, 3: 15}, score: 2}
    - {spo2: {1: 97, 3: 85}, score: 0}
    - {spo2: {1: 85, 3: 97}, score: 2}
    - {at: 30, crp: {24: 150}, score: 2}
    - {at: 30, crp: {24.1: 150}, score: 0 to 2, missing: [crp]}
    - {at: 200, score: 0}
  Missing:
    - {bun: null, score: 0 to 3, tier: low, missing: [bun]}
    - {bun: null, crp: null, score: 0 to 5, tier: [low, intermediate], missing: [bun, crp]}
    - {sex: null, score: 0 to 1, missing: [sex]}
    - {age: null, score: 0 to 7, tier: [low, intermediate], missing: [age]}
    - {diagnoses: unread, score: 0 to 2, missing: [diagnoses]}
  Population:
    - {stay: emergency, score: 0}
    - {stay: outpatient, reason: outpatient}
    - {sars_cov_2_test: Not detected, reason: no active COVID-19}
    - {at: 30, sars_cov_2_test: {24: Detected}, score: 0}
    - {at: 30, sars_cov_2_test: {24.1: Detected}, reason: over 24 h after arrival}
    - {age: 17, reason: under 18}
