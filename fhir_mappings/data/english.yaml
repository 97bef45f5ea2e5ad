# Changes to english.csv, which is generated from the names of diagnoses. Model-labelled.

# The words of radiology reports and of problem lists, in the spelling of language.py.
also: >-
  accession aerated aeration again agree airspace along although angles apices appear appearance
  appearances appears appreciated approved are attending authenticated available basal bases biapical bibasal
  bibasilar bilaterally blunting borders cardiomediastinal cardiopulmonary cardiothoracic carina
  centimeters check clear cleared comparison compatible concerning conclusion consistent consolidations
  contour contours correlate correlation costophrenic cta cxr date definite demonstrate demonstrated
  demonstrates dictated dob effusions electronically erect essentially evident expanded favored
  favoured fields film finalized grossly haziness hazy hemidiaphragm hemidiaphragms hemithorax hila
  hilar hyperexpanded hyperinflated hyperinflation identified image images impression improved
  improvement indication infiltrates inflated interval lines lingula lingular lll lucency lul markings
  midline mildly mrn nad name negative noted obtained opacification opacities opacity ordering osseous
  patchy perihilar physician picc please pneumothoraces portable possibly projects prominence prominent
  radiograph radiographic radiographs radiologist radiology ray recommend recommended redemonstrated
  remain remains report reported represent resolved retrocardiac reviewed rll rml rul satisfactory
  seen shadowing sharp signed significantly silhouette silhouettes sizable slightly stable sternotomy
  study subsegmental suggest suggestive supine suspicious technique terminates there today tortuous
  unchanged unremarkable upright vascularity vasculature verified view views visible visit visualised
  visualized volumes was wellness were wires worsened xray yesterday zone zones
  annual gerd glasses gord wears concern denies encounter exam follow followup goal likely office physiotherapy possible presumed
  probable query questionable rule suspected versus

# These are in English names, but far more often in those of other languages.
not: aandoening con del den der des die een las les los met mit par pas per sans sin una van von

# English nouns that end as Latin adjectives do.
nouns: cloaca conjunctiva gingiva mucosa saliva sciatica silica submucosa umbilicus

# Words in capitals that illnesses.yaml reads, or that are no illness of any score. Any other makes a
# name unreadable, even if it spells a word, as "PAD" and "ALL" do.
abbreviations: >-
  aids als aml ards bmi cabg cad ccf chf ckd cll cml copd covid cva esrd esrf hcc hiv htn iddm ihd mds nafld nash niddm
  nsclc nstemi nyha osa pvd sars sclc sle stemi tia
  abo and co ct ecg eeg ekg gerd gi gord ii iii iv mri nec nos or qt rh st uti vi
