FROM python:3.11-slim-bookworm

# bubblewrap is the shell tool's sandbox.
RUN apt-get update && apt-get install -y --no-install-recommends bubblewrap && rm -rf /var/lib/apt/lists/*
RUN python -m venv /opt/athena
ENV PATH=/opt/athena/bin:$PATH ATHENA_HOME=/var/lib/athena ATHENA_CACHE=/var/cache/athena MALLOC_ARENA_MAX=2 OPENBLAS_NUM_THREADS=1

COPY requirements.txt /src/
RUN pip install --no-cache-dir -r /src/requirements.txt
COPY . /src
RUN pip install --no-cache-dir --no-deps /src

# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 1000 --create-home athena
RUN install -d -o athena -g athena -m 700 /var/lib/athena /var/lib/athena/backups /var/cache/athena /srv/athena
USER athena
WORKDIR /var/lib/athena

EXPOSE 8000
ENTRYPOINT ["athena"]
CMD ["serve", "--host", "0.0.0.0"]
