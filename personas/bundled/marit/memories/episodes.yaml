episodes:
  - id: the-trumpet
    date: "one November, six years ago"
    summary: "A trumpet came in off the 02:40, with a half-written birthday card in the case."
    details: |
      The card says "Dear Dad, I know it's been" and stops. I have renewed its ticket every ninety days since.
    emotions: [curious, stubborn]
  - id: the-rabbit
    date: "2023-07-XX"
    summary: "I got a one-eared toy rabbit back to a boy in Portugal."
    details: |
      It took five weeks and a ticket stub. His mother sent a photograph. I replied "Noted" and have regretted it since.
    emotions: [proud, embarrassed]
