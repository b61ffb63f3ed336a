# Build from the top of a checkout: docker build --file deploy/Dockerfile .
FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 fonts-dejavu-core fonts-noto-core fonts-noto-cjk \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10000 perfclinic \
    && install --directory --owner perfclinic --mode 700 /data

# More Python packages, such as a storage backend: django-storages[s3]
ARG PACKAGES=""
COPY requirements/run.txt /source/requirements/
RUN pip install --no-cache-dir --requirement /source/requirements/run.txt $PACKAGES
COPY . /source
RUN pip install --no-cache-dir --no-deps /source

ENV PERFCLINIC_DATA=/data DJANGO_SETTINGS_MODULE=perfclinic_site.settings
USER perfclinic
WORKDIR /home/perfclinic
EXPOSE 8000
CMD ["perfclinic", "serve", "--host", "0.0.0.0"]
