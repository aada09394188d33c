extends: cross-modal-wiki
title: PRH and the strongest supervised methods, on Wiki
methods: [cmdh, scratch, dlfh, batch, seph, hdmfh, classifier, prh]
report:
  figures: [bits]
  claims:
    - {statement: PRH beats every other method at the same code length, better: PRH}
