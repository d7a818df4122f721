import {
  to = morph_manifest.statefulset
  id = "apiVersion=apps/v1,kind=StatefulSet,namespace=default,name=generated"
}

import {
  to = morph_manifest.job
  id = "apiVersion=batch/v1,kind=Job,namespace=default,name=generated"
}

import {
  to = morph_manifest.service
  id = "apiVersion=v1,kind=Service,namespace=default,name=generated"
}

import {
  to = morph_manifest.secret
  id = "apiVersion=v1,kind=Secret,namespace=default,name=generated"
}
